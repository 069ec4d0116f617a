#pragma once

#include <algorithm>
#include <vector>

#include "evaluator/base/time.h"

namespace heartwatch::simulation {

inline constexpr Duration kForever = 24h * 10'000;

struct Span {
  Duration began{};
  Duration ended = kForever;

  [[nodiscard]] bool Covers(Duration moment) const { return began <= moment && moment < ended; }
  [[nodiscard]] bool Overlaps(Span other) const {
    return began <= other.ended && other.began <= ended;
  }
};

// Stretches of time, which may overlap, in the order in which they began.
class Spans {
 public:
  void Add(Span span) {
    all_.insert(std::ranges::upper_bound(all_, span.began, {}, &Span::began), span);
  }
  Spans operator+(Spans others) const {
    for (const Span span : all_) others.Add(span);
    return others;
  }

  [[nodiscard]] bool Touch(Span stretch) const {
    return std::ranges::any_of(all_, [&](Span span) { return span.Overlaps(stretch); });
  }
  // Of those that touch the stretch. It is long ago if none does.
  [[nodiscard]] Duration LastEndIn(Span stretch) const {
    Duration last = -kForever;
    for (const Span span : all_) {
      if (span.Overlaps(stretch)) last = std::max(last, span.ended);
    }
    return last;
  }

  [[nodiscard]] const std::vector<Span>& all() const { return all_; }

  [[nodiscard]] Duration NextBegins(Duration after) const {
    const auto next = std::ranges::upper_bound(all_, after, {}, &Span::began);
    return next == all_.end() ? kForever : next->began;
  }

  // When a stopwatch that stands still inside the spans has run for `length`.
  [[nodiscard]] Duration AfterTotal(Duration from, Duration length) const {
    for (const Span span : all_) {
      if (span.began > from + length) break;
      length -= std::max(span.began, from) - from;
      from = std::max(from, span.ended);
    }
    return from + length;
  }

  // The same for one that starts again `delay` after each span.
  [[nodiscard]] Duration AfterUnbroken(Duration from, Duration length, Duration delay = {}) const {
    for (const Span span : all_) {
      if (span.began <= from + length) from = std::max(from, span.ended + delay);
    }
    return from + length;
  }

 private:
  std::vector<Span> all_;
};

}  // namespace heartwatch::simulation
