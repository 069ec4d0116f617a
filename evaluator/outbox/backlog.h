#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include <array>
#include <string>
#include <vector>

#include "evaluator/base/name_index.h"
#include "evaluator/outbox/notification.h"
#include "evaluator/outbox/turns.h"

namespace heartwatch {

// One receiver's queue. Each agent's notifications stay in order, and agents go by tier.
class Backlog {
 public:
  enum class Tier : uint8_t {
    kControl,  // About an emergency that is ringing, or a test. Never merged.
    kOpen,     // The chain holds a page of an open incident.
    kNews,
  };
  static constexpr std::array kTiers{Tier::kControl, Tier::kOpen, Tier::kNews};

  // A notification, and what the queue must know of it without unpacking it.
  struct Entry {
    Entry(const Notification& queued, Time at, bool is_over);

    PackedNotification notification;
    int64_t id;
    int64_t incident;
    Time queued_at;
    Notice notice;
    bool introduced;
    bool grouped;
    bool over;  // Its incident has ended.
  };

  // One agent's notifications. Each chain backs off alone, so that a message which always fails
  // holds up only its own agent.
  struct Chain {
    std::string key;
    absl::InlinedVector<Entry, 1> entries;
    uint32_t sending = 0;
    uint32_t attempts = 0;
    Time retry_at = kAtOnce;
    Time failing_since = kNever;
    bool maybe_taken = false;  // An answer was lost.

    Tier tier = Tier::kNews;
    Party party = kOperatorsParty;
    int64_t turn = 0;  // Its place in the queue. 0 while it is taken out.

    [[nodiscard]] bool IsOut() const { return turn == 0; }
    [[nodiscard]] bool IsFresh() const { return retry_at == kAtOnce; }
  };

  // The key of a control message's chain. It cannot clash, as no agent id starts with a dot.
  static std::string ControlKey(const std::string& handle) { return "." + handle; }

  Chain& Push(const Notification& notification, Time queued_at, bool over);
  void Close(const std::string& agent, int64_t incident);

  [[nodiscard]] const Chain* Front(Tier tier) const;
  [[nodiscard]] size_t Waiting(Tier tier) const {
    return queues_[static_cast<size_t>(tier)].size();
  }

  // A chain that is taken out must be put back, even if it is empty by then.
  Chain& TakeOut(Tier tier);
  std::vector<Chain*> TakeOutGroup(std::string_view group, size_t most);
  void PutBack(Chain& chain);

  Chain& ChainOf(const Notification& notification);
  [[nodiscard]] const Chain* Find(const std::string& agent) const;

  // Takes what was sent off the chain. Later entries of the incident learn whether it was
  // delivered.
  void Conclude(Chain& chain, const Outcome& outcome, Time now);

  // Takes off the chain, unsent, the entries that `fits` accepts, and any follow-ups of a page that
  // was never sent.
  void Discard(Chain& chain, Progress progress, std::string_view why, Time now,
               absl::FunctionRef<bool(const Entry&)> fits);

  // Drops the oldest incidents that ended before the receiver heard of them, down to `most`. If
  // there are very many, it leaves some to the next call.
  void KeepEnded(size_t most, Time now);

  void ForEachQueued(absl::FunctionRef<void(const Entry&)> visit) const;  // In no order.
  [[nodiscard]] size_t pending() const { return pending_; }
  [[nodiscard]] int64_t dropped() const { return dropped_; }
  std::vector<NotificationRow> TakeChanges() { return std::exchange(changes_, {}); }

 private:
  void DropOrphans(Chain& chain, Time now);
  int64_t NextTurn(const Chain& chain);
  void Unqueue(Chain& chain);
  void Finish(const Entry& entry, Progress progress, int64_t attempts, std::string answer,
              Time now);

  NameIndex<Chain, &Chain::key> chains_;
  std::array<absl::btree_map<std::pair<Time, int64_t>, Chain*>, kTiers.size()> queues_;
  Turns turns_;                                     // Orders new pages.
  int64_t last_turn_ = 0;                           // Orders everything else.
  absl::btree_map<int64_t, Chain*> ended_unheard_;  // By incident.
  size_t pending_ = 0;
  int64_t dropped_ = 0;
  std::vector<NotificationRow> changes_;
};

}  // namespace heartwatch
