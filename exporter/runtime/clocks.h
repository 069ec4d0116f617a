#pragma once

#include <chrono>
#include <functional>

namespace heartwatch {

using SteadyClock = std::chrono::steady_clock;
using SteadyTime = SteadyClock::time_point;

// A steady clock that stands still while the process does: stopped, frozen or suspended. Whatever
// is blamed for being slow is timed by it. A pause of any length counts as a quarter of a second at
// most. The first reading starts a thread.
struct AwakeClock {
  using duration = SteadyClock::duration;
  using time_point = std::chrono::time_point<AwakeClock>;

  static time_point now();
};

using AwakeTime = AwakeClock::time_point;

// Unlike SteadyClock, this runs on while the machine is suspended.
std::chrono::nanoseconds SinceBoot();

// The two that the core goes by. A test may put its own in their place.
struct Clocks {
  std::function<std::chrono::nanoseconds()> since_boot = SinceBoot;
  std::function<std::chrono::system_clock::time_point()> wall = std::chrono::system_clock::now;
};

}  // namespace heartwatch
