#pragma once

#include "evaluator/core/core.h"

namespace heartwatch {

// Drives a core of its own on a virtual clock, where every write and command succeeds at once and
// nothing is really sent. Its times are on that core's timeline.
class DryRun {
 public:
  // Says how a receiver answers.
  using Courier = std::function<Result(const Delivery&, Time now)>;

  DryRun(std::shared_ptr<const Config> config, Changes start, Time wall,
         std::function<void(const Event&)> on_event, Courier courier);

  // Does the next thing that is due by `end`. If there is none, moves to `end` and returns false.
  bool Step(Time end);
  void RunUntil(Time end) {
    while (Step(end)) {
    }
  }

  // heartwatch is not listening from now until then.
  void BeAway(Time until);

  [[nodiscard]] Core& core() { return core_; }
  [[nodiscard]] Time now() const { return now_; }

 private:
  Core core_;
  Courier courier_;
  Time now_;
  int64_t steps_ = 0;
};

}  // namespace heartwatch
