#include "exporter/cluster/election.h"

namespace heartwatch {
namespace {

// How long the lease must stand still before it is claimed: if its holder is gone from its address,
// if nothing is known of the holder, and if the holder still leads. The last lets a leader be first
// back to a database that was away, with all that it has not stored.
constexpr Duration kPatienceWithGone = 1250ms;
constexpr Duration kPatienceWithSilent = 5s;
constexpr Duration kPatienceWithLeading = 8s;

// Counted from the start of the last renewal. They end before kPatienceWithGone and
// kPatienceWithSilent, so the holder stops before another can claim.
constexpr Duration kStartsCommandsFor = 1s;
constexpr Duration kConfirmedFor = 4s;

// After a pause of this length, an instance listens for as long before it trusts what it knows.
constexpr Duration kPause = 2500ms;

// How long nobody must lead before an instance stands in. The longer applies while an instance
// holds a term, but is still loading the store or failing to.
constexpr Duration kLeaderlessBeforeStandIn = 10s;
constexpr Duration kLoadingBeforeStandIn = 30s;

// The first call to an instance has been answered by then.
constexpr Duration kTimeToReach = 2s;

// A follower that has been silent for longer is taken to be dead, and its agents to have moved.
constexpr Duration kSilentFollowerCountsFor = 1min;

}  // namespace

void Election::Tick(Time now) {
  if (now - std::exchange(ticked_at_, now) >= kPause) woke_at_ = now;
  if (PostAt(now) >= Post::kUnconfirmed || Leader(now) != nullptr) led_at_ = now;
}

bool Election::IsCurrent(Time now) const {
  return now < ticked_at_ + kPause && now >= woke_at_ + kPause;
}

void Election::Saw(const LeaseRow& lease, const std::vector<Member>& members,
                   std::optional<int64_t> renewed, Time began, Time now) {
  if (lease_ != lease) lease_still_since_ = now;
  lease_ = lease;
  NoteTerm(lease.term);
  if (renewed == term_ && lease.term == term_) renewed_at_ = began;
  for (const Member& member : members) Hear(member, now);
  peers_.ForgetSilent(members, now);
}

void Election::Hear(const Member& member, Time now) {
  if (member.id == id_) return;
  peers_.Hear(member, now);
  NoteTerm(member.term);
}

void Election::NoteTerm(int64_t term) {
  highest_term_ = std::max(highest_term_, term);
  if (term_ < highest_term_) term_ = 0;
}

// Terms are compared, since a promoted database standby may show an earlier one than the leader's.
Duration Election::Patience(const LeaseRow& lease, Time now) const {
  const bool free = lease.holder.empty() || lease.holder == id_;
  const Peer* leader = peers_.FindAlive(now, [&](const Peer& peer) {
    return peer.Leads() && (peer.term > lease.term || (peer.term == lease.term && !free));
  });
  if (leader != nullptr) {
    const bool renews_elsewhere = leader->post == Post::kLeader && leader->term > lease.term;
    return renews_elsewhere ? Duration::max() : kPatienceWithLeading;
  }
  if (free) return 0s;
  const Peer* holder = peers_.Find(lease.holder);
  const bool gone = holder != nullptr && holder->gone_since != kNever;
  return gone ? kPatienceWithGone : kPatienceWithSilent;
}

bool Election::ShouldClaim(Time now) const {
  return term_ == 0 && lease_ && now >= abstains_until_ && IsCurrent(now) &&
         now - lease_still_since_ >= Patience(*lease_, now);
}

void Election::Claimed(int64_t term, Time began) {
  const std::string holder = lease_.value_or(LeaseRow()).holder;
  const Peer* last = peers_.Find(holder);
  follows_an_exit_ = !holder.empty() && holder != id_ &&
                     (last == nullptr || (last->gone_since != kNever && !last->IsAlive(began)));
  replaced_term_ = highest_term_;
  term_ = term;
  renewed_at_ = began;
  NoteTerm(term);
}

// A stand-in's core uses up the copy of the store, so the copy is forgotten with any other role.
void Election::TookRole(int64_t role, bool blank) {
  if (role != kStandingIn || blank) copied_at_.reset();
  role_ = role;
}

bool Election::HasAnnounced() const {
  return term_ == 0 || std::ranges::all_of(peers_.all(), [&](const auto& entry) {
           const Peer& peer = entry.second;
           return peer.term != replaced_term_ || peer.term == 0 || peer.told_term == term_;
         });
}

// Of the instances that can hear each other, only one stands in. Preferred is one with a copy of
// the store, then one that already stands in, then the one with the latest copy.
bool Election::ShouldStandIn(Time now) const {
  const bool standing_in = role_ == kStandingIn;
  const bool loading =
      peers_.FindAlive(now, [](const Peer& peer) { return peer.term != 0; }) != nullptr;
  const Time due = led_at_ + (loading ? kLoadingBeforeStandIn : kLeaderlessBeforeStandIn);
  if (!standing_in && (now < due || !IsCurrent(now))) return false;
  const auto rank =
      std::tuple(Remembers(), standing_in, UnixMillis(copied_at_.value_or(Time())), id_);
  return peers_.FindAlive(now, [&](const Peer& peer) {
    return peer.Leads() ||
           std::tuple(peer.remembers, peer.post == Post::kStandIn, peer.copied_at, peer.id) > rank;
  }) == nullptr;
}

int64_t Election::WantedRole(Time now) const {
  if (term_ != 0) return term_;
  return ShouldStandIn(now) ? kStandingIn : kVacant;
}

Authority Election::AuthorityOf(int64_t role, Time now) const {
  if (role == kVacant || role != (role == kStandingIn ? role_ : term_)) return Authority::kNone;
  if (role == term_ && now < renewed_at_ + kConfirmedFor)
    return now < renewed_at_ + kStartsCommandsFor ? Authority::kFull : Authority::kFinishCommands;
  return IsCurrent(now) ? Authority::kPage : Authority::kNone;
}

Post Election::PostAt(Time now) const {
  if (role_ == kStandingIn) return Post::kStandIn;
  if (term_ == 0 || role_ != term_) return Post::kFollower;
  return now < renewed_at_ + kConfirmedFor ? Post::kLeader : Post::kUnconfirmed;
}

const Peer* Election::Leader(Time now) const {
  return peers_.FindAlive(
      now, [&](const Peer& peer) { return peer.Leads() && peer.term == highest_term_; });
}

bool Election::IsCutOffFromLeader(Time now) const {
  const Peer* leader = Leader(now);
  return leader != nullptr && now >= leader->known_since + kTimeToReach &&
         !leader->IsReachable(now);
}

const Peer* Election::DeafFollower(Time now) const {
  if (!IsCurrent(now)) return nullptr;
  for (const auto& [id, peer] : peers_.all()) {
    const bool silent = !peer.IsHeard(now) && peer.gone_since == kNever &&
                        now < peer.heard_at + kSilentFollowerCountsFor;
    if (!peer.Leads() && (peer.IsAlive(now) ? peer.deaf : silent)) return &peer;
  }
  return nullptr;
}

const Peer* Election::Target(Time now) const {
  const Peer* target = Leader(now);
  if (target == nullptr) {
    target = peers_.FindAlive(
        now, [](const Peer& peer) { return peer.post == Post::kStandIn && peer.remembers; });
  }
  return target != nullptr && target->IsReachable(now) ? target : nullptr;
}

}  // namespace heartwatch
