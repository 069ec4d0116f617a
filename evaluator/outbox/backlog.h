#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/node_hash_map.h>
#include <absl/functional/function_ref.h>

#include <array>
#include <string>
#include <vector>

#include "evaluator/outbox/notification.h"

namespace heartwatch {

// What is queued for one receiver: in order for each agent, and otherwise by what matters most.
class Backlog {
 public:
  enum class Tier : uint8_t {
    kControl,  // About an emergency that is ringing. Never merged.
    kOpen,     // Holds a page of an open incident.
    kNews,
  };
  static constexpr std::array kTiers{Tier::kControl, Tier::kOpen, Tier::kNews};

  struct Entry {
    NotificationPtr notification;
    Time queued_at;
    bool over = false;  // Its incident has ended.
  };

  // One agent's notifications. Each chain backs off alone, so that a message which always fails
  // holds up only its own agent.
  struct Chain {
    std::string key;
    std::vector<Entry> entries;
    size_t sending = 0;
    int64_t attempts = 0;
    Time retry_at = kAtOnce;
    std::optional<Time> failing_since;
    bool maybe_taken = false;  // An answer was lost.

    Tier tier = Tier::kNews;
    int64_t turn = 0;  // None while it is out of the queues.

    [[nodiscard]] bool IsFresh() const { return retry_at == kAtOnce; }
  };

  // No agent id starts with a dot.
  static std::string ControlKey(const std::string& handle) { return "." + handle; }

  Chain& Push(Entry entry);
  void Close(const std::string& agent, int64_t incident);

  [[nodiscard]] const Chain* Front(Tier tier) const;
  [[nodiscard]] size_t Waiting(Tier tier) const {
    return queues_[static_cast<size_t>(tier)].size();
  }

  // A chain that is taken out must be put back, even if it is empty by then.
  Chain& TakeOut(Tier tier);
  std::vector<Chain*> TakeOutMissedBehind(std::string_view cause, size_t most);
  void PutBack(Chain& chain);

  Chain& ChainOf(const Notification& notification);
  [[nodiscard]] const Chain* Find(const std::string& agent) const;

  // Takes what was sent off the chain, and tells what follows it how its page fared.
  void Conclude(Chain& chain, const Outcome& outcome, Time now);

  // Takes off the chain, unsent, the entries that `fits`, and any news of a page that was not sent.
  void Discard(Chain& chain, Progress progress, std::string_view why, Time now,
               absl::FunctionRef<bool(const Entry&)> fits);

  // Drops the oldest incidents that ended before the receiver heard of them, down to `most`.
  void KeepEnded(size_t most, Time now);

  [[nodiscard]] std::vector<NotificationPtr> Queued() const;  // In no order.
  [[nodiscard]] size_t pending() const { return pending_; }
  [[nodiscard]] int64_t dropped() const { return dropped_; }
  std::vector<NotificationRow> TakeChanges() { return std::exchange(changes_, {}); }

 private:
  void DropOrphans(Chain& chain, Time now);
  void Unqueue(Chain& chain);
  void Finish(const Entry& entry, Progress progress, int64_t attempts, std::string answer,
              Time now);

  absl::node_hash_map<std::string, Chain> chains_;
  std::array<absl::btree_map<std::pair<Time, int64_t>, Chain*>, kTiers.size()> queues_;
  int64_t last_turn_ = 0;
  absl::btree_map<int64_t, Chain*> ended_unheard_;  // By incident.
  size_t pending_ = 0;
  int64_t dropped_ = 0;
  std::vector<NotificationRow> changes_;
};

}  // namespace heartwatch
