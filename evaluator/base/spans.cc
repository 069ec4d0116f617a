#include "evaluator/base/spans.h"

#include <algorithm>

namespace heartwatch {

void AddSpan(Spans& spans, Span span, size_t most) {
  const auto first = std::ranges::lower_bound(spans, span.began(), {}, &Span::ended);
  const auto end = std::ranges::upper_bound(spans, span.ended, {}, &Span::began);
  if (first != end) {
    span = Span::Between(std::min(span.began(), first->began()),
                         std::max(span.ended, std::prev(end)->ended));
  }
  spans.insert(spans.erase(first, end), span);
  if (spans.size() <= most) return;
  spans[1] = {spans[0].ended + spans[1].length, spans[0].length + spans[1].length};
  spans.erase(spans.begin());
}

Spans Merged(std::vector<Span> spans) {
  std::ranges::sort(spans, {}, &Span::began);
  Spans merged;
  for (const Span& span : spans) {
    if (span.length > 0s) AddSpan(merged, span);
  }
  return merged;
}

std::span<const Span> EndingAfter(Time time, const Spans& spans) {
  return {std::ranges::upper_bound(spans, time, {}, &Span::ended), spans.end()};
}

Span FirstAfter(Time time, const Spans& spans) {
  const std::span<const Span> rest = EndingAfter(time, spans);
  return rest.empty() ? kNoSpan : rest.front();
}

Time FirstOutside(Time time, SpanAfter spans) {
  constexpr int kMostSkipped = 500;
  for (int skipped = 0; skipped < kMostSkipped; ++skipped) {
    const Span span = spans(time);
    if (!span.Has(time)) break;
    time = span.ended;
  }
  return time;
}

}  // namespace heartwatch
