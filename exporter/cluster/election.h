#pragma once

#include "evaluator/store/lease.h"
#include "exporter/cluster/peers.h"
#include "exporter/runtime/authority.h"

namespace heartwatch {

// Decides what one instance should be doing, from what it has seen of the lease and of the others.
// Only the database ever gives it a term. It owns no clock, thread or socket, and its times are
// steady ones.
//
//   last renewal ├ 1s ┼──── 4s ┼ 5s
//                     │        │  └ others claim the lease, if they hear nothing from its holder
//                     │        └ the holder is unconfirmed, and only pages
//                     └ the holder starts no more commands
class Election {
 public:
  // A role is a term, or one of these two for a core that has no term.
  static constexpr int64_t kStandingIn = -1;
  static constexpr int64_t kVacant = 0;

  explicit Election(std::string id) : id_(std::move(id)) {}
  void Begin(Time now) { ticked_at_ = led_at_ = now; }

  // Call it several times a second. A longer lapse means that the process was paused, and that what
  // it knows is out of date.
  void Tick(Time now);

  // Takes in one visit to the database, which started at `began`. `renewed` is the term that the
  // visit renewed, if any.
  void Saw(const LeaseRow& lease, const std::vector<Member>& members,
           std::optional<int64_t> renewed, Time began, Time now);
  void LostDatabase() { lease_.reset(); }
  void Hear(const Member& member, Time now);
  Peers& peers() { return peers_; }
  [[nodiscard]] const Peers& peers() const { return peers_; }

  [[nodiscard]] bool ShouldClaim(Time now) const;
  void Claimed(int64_t term, Time began);

  void Resign() { term_ = 0; }

  // This instance will claim no term before `until`.
  void Abstain(Time until) { abstains_until_ = std::max(abstains_until_, until); }

  // Notes a new copy of the store. `wall` is when it was made, to compare with others' copies.
  void Copied(Time wall) { copied_at_ = wall; }

  // Which core this instance should be running: its term, kStandingIn or kVacant.
  [[nodiscard]] int64_t WantedRole(Time now) const;
  void TookRole(int64_t role, bool blank);

  // Whether the last leader has been told of this term, or the attempt has failed.
  [[nodiscard]] bool HasAnnounced() const;

  [[nodiscard]] Authority AuthorityOf(int64_t role, Time now) const;
  [[nodiscard]] Post PostAt(Time now) const;

  [[nodiscard]] const Peer* Leader(Time now) const;

  // The peer that should get this instance's requests, if it can be reached.
  [[nodiscard]] const Peer* Target(Time now) const;

  // Whether this instance hears of a leader, but cannot pass it requests.
  [[nodiscard]] bool IsCutOffFromLeader(Time now) const;

  // A follower whose reports are being lost: it says so, or it has just fallen silent.
  [[nodiscard]] const Peer* DeafFollower(Time now) const;

  // Whether this term began because the last leader's process had ended, and not just its lease.
  [[nodiscard]] bool FollowsAnExit() const { return follows_an_exit_; }

  [[nodiscard]] bool Remembers() const { return copied_at_.has_value(); }
  [[nodiscard]] const std::optional<Time>& copied_at() const { return copied_at_; }
  [[nodiscard]] Time led_at() const { return led_at_; }
  [[nodiscard]] const std::optional<LeaseRow>& lease() const { return lease_; }
  [[nodiscard]] int64_t term() const { return term_; }
  [[nodiscard]] int64_t highest_term() const { return highest_term_; }

 private:
  void NoteTerm(int64_t term);
  [[nodiscard]] bool IsCurrent(Time now) const;
  [[nodiscard]] Duration Patience(const LeaseRow& lease, Time now) const;
  [[nodiscard]] bool ShouldStandIn(Time now) const;

  std::string id_;
  Peers peers_;
  Time ticked_at_;
  Time woke_at_ = kAtOnce;

  std::optional<LeaseRow> lease_;  // None while the database is away.
  Time lease_still_since_;
  int64_t highest_term_ = 0;
  Time led_at_;  // When somebody was last known to lead.

  int64_t term_ = 0;
  int64_t replaced_term_ = 0;
  bool follows_an_exit_ = false;
  Time renewed_at_;
  Time abstains_until_ = kAtOnce;
  int64_t role_ = kVacant;
  std::optional<Time> copied_at_;
};

}  // namespace heartwatch
