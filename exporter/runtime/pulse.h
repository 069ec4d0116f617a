#pragma once

#include <atomic>

#include "evaluator/base/time.h"
#include "exporter/runtime/clocks.h"

namespace heartwatch {

// Shows other threads that a loop is still turning.
class Pulse {
 public:
  void Beat() { last_ = AwakeClock::now(); }
  [[nodiscard]] bool Alive() const { return AwakeClock::now() - last_.load() < 5s; }

 private:
  std::atomic<AwakeTime> last_{AwakeClock::now()};
};

}  // namespace heartwatch
