#include "evaluator/policy/unheard.h"

#include <algorithm>
#include <span>

namespace heartwatch {

Time AfterHearing(Time from, Duration length, const Gaps& gaps, const Spans& outages) {
  std::span<const Span> own = EndingAfter(from, gaps.all());
  std::span<const Span> others = EndingAfter(from, outages);
  while (!own.empty() || !others.empty()) {
    const bool own_first = others.empty() || (!own.empty() && own[0].began() < others[0].began());
    std::span<const Span>& spans = own_first ? own : others;
    const Duration heard = std::max(spans[0].began() - from, Duration{});
    if (heard >= length) break;
    length -= heard;
    from = std::max(from, spans[0].ended);
    spans = spans.subspan(1);
  }
  return from + length;
}

Time Deadline(const Expectation& expected, const Gaps& gaps, const Spans& outages) {
  const auto after_first = [&](const Spans& spans, Duration allowance) {
    if (spans.empty() || spans.back().ended <= expected.from) return kAtOnce;
    return AfterHearing(EndingAfter(expected.from, spans)[0].ended, allowance, gaps, outages);
  };
  if (expected.deadline == kNever) return kNever;
  return std::max({expected.deadline, after_first(outages, expected.allowance),
                   after_first(gaps.all(), std::min(expected.allowance, gaps.startup_grace()))});
}

}  // namespace heartwatch
