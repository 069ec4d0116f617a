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
  Time heard_at;               // Last heard, directly or through the database.
  Time answered_at = kAtOnce;  // Last answered at its address.
  int64_t told_term = 0;       // The last term that this instance tried to tell it of.
  Time gone_since = kNever;

  [[nodiscard]] bool IsHeard(Time now) const { return now < heard_at + 3s; }

  // A peer that is still heard after it was found gone is alive, and only has a wrong address.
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
  // Ignores a status that is no newer than the last from that instance: it is no sign of life.
  void Hear(const Member& member, Time now);
  void Tried(const std::string& id, Contact contact, int64_t told_term, Time now);

  // Forgets the silent peers that the database no longer lists. Call it only while the database can
  // be read, since a peer that is merely cut off must still be looked for.
  void ForgetSilent(const std::vector<Member>& listed, Time now);

  [[nodiscard]] const Peer* Find(const std::string& id) const {
    const auto found = peers_.find(id);
    return found == peers_.end() ? nullptr : &found->second;
  }

  // A peer that is alive and that `fits` accepts, if any.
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
