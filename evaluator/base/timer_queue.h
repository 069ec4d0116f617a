#pragma once

#include <absl/container/btree_set.h>

#include <cstdint>
#include <utility>

#include "evaluator/base/invariant.h"
#include "evaluator/base/time.h"

namespace heartwatch {

// At most one timer for each key, fired in order of time and then key. The key's owner keeps
// `armed`, the time that its timer is set for, which starts as kNever.
class TimerQueue {
 public:
  void Set(int64_t key, Time& armed, Time at) {
    if (armed == at) return;
    if (armed != kNever) timers_.erase({armed, key});
    if (at != kNever) timers_.insert({at, key});
    armed = at;
  }

  [[nodiscard]] Time Next() const { return timers_.empty() ? kNever : timers_.begin()->first; }

  // The key of the earliest timer. Its owner must call Set to move or clear it.
  [[nodiscard]] int64_t NextKey() const {
    Invariant(!timers_.empty(), "a timer to be set");
    return timers_.begin()->second;
  }

 private:
  absl::btree_set<std::pair<Time, int64_t>> timers_;
};

}  // namespace heartwatch
