#pragma once

#include <optional>
#include <string>

#include "evaluator/base/names.h"

namespace heartwatch {

enum class Post : uint8_t {
  kFollower,
  kStandIn,      // Nobody leads, so it pages from its last copy of the store, if it has one.
  kUnconfirmed,  // It leads, but cannot renew its lease.
  kLeader,
};
constexpr auto NamesOf(Post) { return Names("follower", "stand-in", "unconfirmed", "leader"); }

// What an instance tells the others about itself, through the database and directly.
struct Member {
  std::string id;  // New at each start.
  std::string url;
  int64_t sequence = 0;  // Rises with each status that it sends.
  Post post = Post::kFollower;
  int64_t term = 0;        // Set once it holds the lease, even before it leads.
  bool remembers = false;  // It has a copy of the store.
  bool has_tokens = false;
  uint64_t config = 0;     // A digest of its configuration.
  int64_t self_beats = 0;  // How many of its own heartbeats it has stored and passed on.
  bool deaf = false;       // It follows, and reports that are sent to it do not reach the leader.
  int64_t copied_at = 0;   // When its copy was made, in Unix milliseconds.

  [[nodiscard]] bool Leads() const { return post >= Post::kUnconfirmed; }
};

std::string ToText(const Member& member);
std::optional<Member> ParseMember(std::string_view text);

// Like ToText, with a signature, for the network.
std::string ToSignedText(const Member& member, const std::string& key);
std::optional<Member> ParseSignedMember(std::string_view text, const std::string& key);

// The URL at which the others can reach an instance that listens on `listen`. For a wildcard, it
// uses the address from which the instance reaches the database, or if that is loopback or unknown,
// the host's name.
std::string UrlOfListener(const std::string& listen, const std::string& towards_database,
                          const std::string& host_name);

}  // namespace heartwatch
