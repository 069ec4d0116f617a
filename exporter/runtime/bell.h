#pragma once

#include <chrono>
#include <condition_variable>

#include "exporter/runtime/mutex.h"

namespace heartwatch {

// Wakes one sleeping thread. A ring that finds nobody asleep is kept for the next. Unlike an
// absl::Notification, it rings again and again.
class Bell {
 public:
  void Ring() {
    {
      const MutexLock lock(mutex_);
      rung_ = true;
    }
    changed_.notify_one();
  }

  void Sleep(std::chrono::nanoseconds longest) {
    const SteadyTime deadline = SteadyClock::now() + longest;
    const MutexLock lock(mutex_);
    while (!rung_ && mutex_.Wait(changed_, deadline)) {
    }
    rung_ = false;
  }

 private:
  Mutex mutex_;
  std::condition_variable changed_;
  bool rung_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace heartwatch
