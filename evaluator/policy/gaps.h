#pragma once

#include <vector>

#include "evaluator/base/time.h"

namespace heartwatch {

// A stretch in which heartwatch was not listening.
struct Gap {
  Time ended;
  Duration length{};
  Duration listened{};  // All the listening time between the first gap and this one.
};

// heartwatch's own absences, which are not the agents' silence.
class Gaps {
 public:
  Gaps() = default;
  Gaps(std::vector<Gap> gaps, Duration startup_grace)
      : gaps_(std::move(gaps)), startup_grace_(startup_grace) {}

  void Add(Time began, Time ended);

  // When a `deadline` for someone last heard at `heard` may be enforced: if a gap followed, not
  // before the listening time since the first such gap has reached their allowance.
  [[nodiscard]] Time Enforceable(Time heard, Time deadline) const;

  [[nodiscard]] bool AnyAfter(Time time) const {
    return !gaps_.empty() && gaps_.back().ended > time;
  }
  [[nodiscard]] Duration AwaySince(Time time) const;
  [[nodiscard]] Duration AwayBetween(Time from, Time until) const {
    return AwaySince(from) - AwaySince(until);
  }

  // When heartwatch has listened for `length`, counted from `from`.
  [[nodiscard]] Time AfterListening(Time from, Duration length) const;

  [[nodiscard]] const std::vector<Gap>& all() const { return gaps_; }
  [[nodiscard]] Duration startup_grace() const { return startup_grace_; }
  void set_startup_grace(Duration grace) { startup_grace_ = grace; }

 private:
  std::vector<Gap> gaps_;
  Duration startup_grace_ = 1h;
};

}  // namespace heartwatch
