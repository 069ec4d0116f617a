#pragma once

#include <absl/container/btree_map.h>

#include <deque>

#include "evaluator/incidents/pager.h"

namespace heartwatch {

// Says things again to the receivers that would forget them.
class Refresher {
 public:
  Refresher(const Roster& roster, Pager& pager) : roster_(roster), pager_(pager) {}

  // The incident's alerts are refreshed at `at`, and then for as long as it is open.
  void Start(int64_t incident, Time at) { timers_.Set(incident, Armed(incident), at); }

  // Of a notification to such a receiver. `wall` is now too.
  void OnOutcome(const Notification& sent, const Outcome& outcome, Time now, Time wall);

  [[nodiscard]] Time NextTimer() const;
  void FireTimer(Time now);

 private:
  Time& Armed(int64_t incident) { return armed_.try_emplace(incident, kNever).first->second; }

  const Roster& roster_;
  Pager& pager_;
  TimerQueue timers_;
  absl::btree_map<int64_t, Time> armed_;

  // Resolutions that one of a cluster missed. It would page again for an alert that its peers
  // closed. Each is here for ten seconds.
  std::deque<std::pair<Time, PackedNotification>> echoes_;
};

}  // namespace heartwatch
