#pragma once

#include <absl/base/thread_annotations.h>

#include <condition_variable>
#include <mutex>

#include "exporter/runtime/clocks.h"

namespace heartwatch {

// std::mutex, annotated so that the lint can check each ABSL_GUARDED_BY. It costs nothing more.
// absl::Mutex will not do: Debian 12's times its waits by the wall clock, so a step of that clock
// would stall the timers.
class ABSL_LOCKABLE Mutex {
 public:
  void Lock() ABSL_EXCLUSIVE_LOCK_FUNCTION() { mutex_.lock(); }
  bool TryLock() ABSL_EXCLUSIVE_TRYLOCK_FUNCTION(true) { return mutex_.try_lock(); }
  void Unlock() ABSL_UNLOCK_FUNCTION() { mutex_.unlock(); }

  // Lets go while it waits for `changed`, and may wake for nothing. Returns false at `deadline`.
  bool Wait(std::condition_variable& changed, SteadyTime deadline)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(this) {
    std::unique_lock held(mutex_, std::adopt_lock);
    const std::cv_status status = changed.wait_until(held, deadline);
    held.release();
    return status == std::cv_status::no_timeout;
  }

 private:
  std::mutex mutex_;
};

class ABSL_SCOPED_LOCKABLE MutexLock {
 public:
  explicit MutexLock(Mutex& mutex) ABSL_EXCLUSIVE_LOCK_FUNCTION(mutex) : mutex_(mutex) {
    mutex_.Lock();
  }
  MutexLock(const MutexLock&) = delete;
  MutexLock& operator=(const MutexLock&) = delete;
  ~MutexLock() ABSL_UNLOCK_FUNCTION() { mutex_.Unlock(); }

 private:
  Mutex& mutex_;
};

}  // namespace heartwatch
