#pragma once

#include <absl/container/btree_map.h>

#include <map>
#include <string>
#include <vector>

#include "evaluator/base/clock.h"
#include "evaluator/config/config.h"
#include "evaluator/outbox/lane.h"
#include "evaluator/policy/unheard.h"

namespace heartwatch {

// What to send next. The page of an open incident leaves only when its receiver has taken or
// refused it, or its incident has taken it back. One receiver never waits for another.
class Outbox {
 public:
  static constexpr Duration kPatience = 5min;

  using Lanes = std::map<std::string, Lane, std::less<>>;

  Outbox(const Clock& clock, const Gaps& gaps, int64_t last_id)
      : clock_(clock), gaps_(gaps), last_id_(last_id), stored_(last_id) {}

  void Configure(const Config& config);
  void Restore(const Notification& notification, bool over, Time now);
  void Push(Notification notification, Time now);

  // The incident has ended, so what the receiver still has queued about it is less urgent.
  void Close(const std::string& receiver, const std::string& agent, int64_t incident, Time now);

  [[nodiscard]] Time NextSend() const;

  // Each delivery must come back through Finish. A large one takes several calls, with NextSend
  // due in between.
  std::vector<Delivery> Take(Postpone postpone, Time now);
  size_t Finish(const Delivery& delivery, const Outcome& outcome, size_t from, size_t most,
                Time now);

  // Whether the receiver has anything queued about the agent.
  [[nodiscard]] bool Holds(const std::string& receiver, const std::string& agent) const;
  [[nodiscard]] bool HoldsPage(const std::string& receiver, const std::string& agent) const;

  [[nodiscard]] bool HasTried(const std::string& receiver, const std::string& agent) const;
  [[nodiscard]] bool HoldsControl(const std::string& receiver, const std::string& handle) const;

  // The soonest that the receiver can count as dead: after five minutes of failing, for everything
  // or for this agent. heartwatch's own gaps do not count against it.
  //
  //   first attempt ├── 2m ──▓▓ gap ▓▓── 3m ──┤ dead
  [[nodiscard]] Time DeadAt(const std::string& receiver, const std::string& agent, Time now) const;

  // The failing receivers, saved and recalled across a restart. One whose settings have changed
  // meanwhile starts clean.
  [[nodiscard]] std::vector<ReceiverFailure> Failures() const;
  void RecallFailures(const std::vector<ReceiverFailure>& failures);

  [[nodiscard]] const Lanes& lanes() const { return lanes_; }
  [[nodiscard]] int64_t last_id() const { return last_id_; }

  [[nodiscard]] size_t changed() const { return changed_.size(); }
  void MarkAllChanged();
  std::vector<NotificationRow> TakeChanges(size_t most);
  void StoredThrough(int64_t id);

 private:
  Lanes& Edit();
  void Collect(Lane& lane);

  const Clock& clock_;
  const Gaps& gaps_;
  Lanes lanes_;
  size_t pending_ = 0;
  // Cached until the next Edit, since NextSend is asked after every heartbeat.
  mutable std::optional<Time> next_send_;
  int64_t last_id_;
  int64_t stored_;
  absl::btree_map<int64_t, NotificationRow> changed_;
};

}  // namespace heartwatch
