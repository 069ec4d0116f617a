#pragma once

#include <map>

#include "evaluator/base/time.h"
#include "exporter/cluster/member.h"

namespace heartwatch {

// How an attempt to reach an instance at its address ended.
enum class Contact : uint8_t {
  kSilent,  // It may hang, or be cut off.
  kGone,    // Its port is closed, or something else answers there.
  kAnswered,
};

struct Peer : Member {
  Time known_since;
  Time heard_at;               // In any way.
  Time answered_at = kAtOnce;  // At its address.
  int64_t told_term = 0;       // The last that this instance tried to tell it of.
  Time gone_since = kNever;

  [[nodiscard]] bool IsHeard(Time now) const { return now < heard_at + 3s; }

  // One that is still heard after it was found gone only has a wrong address.
  [[nodiscard]] bool IsAlive(Time now) const {
    return IsHeard(now) && (gone_since == kNever || heard_at > gone_since + 500ms);
  }
  [[nodiscard]] bool IsReachable(Time now) const {
    return gone_since == kNever && now < answered_at + 5s;
  }
};

// What one instance knows of the others.
class Peers {
 public:
  // What is no newer than the last from that instance is no sign of life.
  void Hear(const Member& member, Time now);
  void Tried(const std::string& id, Contact contact, int64_t told_term, Time now);

  // Only while the database lists all that are running: one that is cut off must be looked for.
  void ForgetSilent(const std::vector<Member>& listed, Time now);

  [[nodiscard]] const Peer* Find(const std::string& id) const {
    const auto found = peers_.find(id);
    return found == peers_.end() ? nullptr : &found->second;
  }

  // One that is alive and fits, if any.
  [[nodiscard]] const Peer* FindAlive(Time now, auto fits) const {
    for (const auto& [id, peer] : peers_) {
      if (peer.IsAlive(now) && fits(peer)) return &peer;
    }
    return nullptr;
  }

  [[nodiscard]] const std::map<std::string, Peer>& all() const { return peers_; }

 private:
  std::map<std::string, Peer> peers_;
};

}  // namespace heartwatch
