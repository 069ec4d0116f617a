#pragma once

#include <vector>

#include "evaluator/base/spans.h"

namespace heartwatch {

// The periods in which heartwatch itself was not listening. They do not count as an agent's
// silence.
class Gaps {
 public:
  Gaps() = default;
  Gaps(Spans gaps, Duration startup_grace)
      : gaps_(std::move(gaps)), startup_grace_(startup_grace) {}

  void Add(Time began, Time ended);

  [[nodiscard]] bool AnyAfter(Time time) const {
    return !gaps_.empty() && gaps_.back().ended > time;
  }
  [[nodiscard]] Duration AwaySince(Time time) const;
  [[nodiscard]] Duration AwayBetween(Time from, Time until) const {
    return AwaySince(from) - AwaySince(until);
  }

  [[nodiscard]] const Spans& all() const { return gaps_; }
  [[nodiscard]] Duration startup_grace() const { return startup_grace_; }
  void set_startup_grace(Duration grace) { startup_grace_ = grace; }

 private:
  Spans gaps_;
  Duration startup_grace_ = 1h;
};

}  // namespace heartwatch
