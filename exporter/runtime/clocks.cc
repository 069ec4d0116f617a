#include "exporter/runtime/clocks.h"

#include <algorithm>
#include <atomic>
#include <thread>

#include "evaluator/base/time.h"

namespace heartwatch {
namespace {

constexpr Duration kRenewEvery = 100ms;
constexpr Duration kLease = 250ms;

AwakeTime Elapsed() { return AwakeTime(SteadyClock::now().time_since_epoch()); }

// The clock runs only up to a limit that a thread keeps moving on. So it is right even for whoever
// wakes first after a pause. The thread takes no lock: a hang must not pass for a pause.
class Lease {
 public:
  Lease() {
    std::thread([this] {
      while (true) {
        std::this_thread::sleep_for(kRenewEvery);
        Renew();
      }
    }).detach();
  }

  // In this order, so that a new limit is never paired with an old `paused_`.
  [[nodiscard]] AwakeTime Now() const {
    const AwakeTime limit = limit_;
    const AwakeClock::duration paused = paused_;
    return std::min(Elapsed() - paused, limit);
  }

 private:
  void Renew() {
    const AwakeTime elapsed = Elapsed();
    const AwakeTime now = std::min(elapsed - paused_.load(), limit_.load());
    paused_ = elapsed - now;
    limit_ = now + kLease;
  }

  std::atomic<AwakeTime> limit_{Elapsed() + kLease};
  std::atomic<AwakeClock::duration> paused_{};
};

}  // namespace

std::chrono::nanoseconds SinceBoot() {
  timespec time{};
  clock_gettime(CLOCK_BOOTTIME, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

AwakeTime AwakeClock::now() {
  static Lease lease;
  return lease.Now();
}

}  // namespace heartwatch
