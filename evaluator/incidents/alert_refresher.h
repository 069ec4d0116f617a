#pragma once

#include <absl/container/btree_map.h>

#include <deque>

#include "evaluator/incidents/pager.h"

namespace heartwatch {

// Repeats alerts and resolutions to the receivers that would forget them, such as Alertmanager.
class AlertRefresher {
 public:
  AlertRefresher(const IncidentTable& table, Pager& pager) : table_(table), pager_(pager) {}

  // The incident's alerts are refreshed at `at`, and then for as long as it is open.
  void Start(int64_t incident, Time at) { timers_.Set(incident, Armed(incident), at); }

  // Call with each outcome from such a receiver. `wall` is `now` as a wall time.
  void OnOutcome(const Notification& sent, const Outcome& outcome, Time now, Time wall);

  [[nodiscard]] Time NextTimer() const;
  void FireTimer(Time now);

 private:
  Time& Armed(int64_t incident) { return armed_.try_emplace(incident, kNever).first->second; }

  const IncidentTable& table_;
  Pager& pager_;
  TimerQueue timers_;
  absl::btree_map<int64_t, Time> armed_;

  // Resolutions to repeat ten seconds later, because one member of a receiver's cluster missed
  // them. That member would otherwise page again for an alert that its peers have closed.
  std::deque<std::pair<Time, PackedNotification>> echoes_;
};

}  // namespace heartwatch
