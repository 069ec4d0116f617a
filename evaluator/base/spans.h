#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <span>
#include <vector>

#include "evaluator/base/time.h"

namespace heartwatch {

// A half-open stretch of time: a gap, an outage, a window, a day off, a shift.
struct Span {
  Time ended;
  Duration length{};

  static Span Between(Time from, Time until) { return {until, until - std::min(from, until)}; }
  [[nodiscard]] Time began() const { return ended - length; }
  [[nodiscard]] bool Has(Time time) const { return began() <= time && time < ended; }
  bool operator==(const Span&) const = default;
};

// The answer when there are no more spans.
inline constexpr Span kNoSpan{kNever};

// In order, and none overlaps another.
using Spans = std::vector<Span>;
using SharedSpans = std::shared_ptr<const Spans>;

// Adds a span, merging any that it touches. Beyond `most` spans, the first two become one of their
// total length, so the time outside spans stays the same.
void AddSpan(Spans& spans, Span span, size_t most = SIZE_MAX);
// Sorts the spans, and merges those that touch.
Spans Merged(std::vector<Span> spans);
std::span<const Span> EndingAfter(Time time, const Spans& spans);

// Spans that go on for ever cannot be listed, so each source answers one question instead: which is
// its first span that ends after a time.
using SpanAfter = absl::FunctionRef<Span(Time)>;

Span FirstAfter(Time time, const Spans& spans);
// The span that begins first. This joins the answers of two sources.
inline Span Earlier(const Span& one, const Span& other) {
  return one.began() <= other.began() ? one : other;
}
// The first time from `time` on that is in no span. After some hundreds of adjoining spans, it
// gives up and returns the end of the last.
Time FirstOutside(Time time, SpanAfter spans);

}  // namespace heartwatch
