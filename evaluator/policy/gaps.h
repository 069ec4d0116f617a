#pragma once

#include <vector>

#include "evaluator/base/time.h"

namespace heartwatch {

// A stretch of time in which a report could not have been heard.
struct Span {
  Time ended;
  Duration length{};

  static Span Between(Time from, Time until) { return {until, until - std::min(from, until)}; }
  [[nodiscard]] Time began() const { return ended - length; }
};

// In order, and none overlaps another.
using Spans = std::vector<Span>;

// Past `most`, the first two become one, which leaves as much time between the spans as there was.
void AddSpan(Spans& spans, Span span, size_t most);

// heartwatch's own absences, which are not the agents' silence.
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
