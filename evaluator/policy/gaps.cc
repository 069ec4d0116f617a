#include "evaluator/policy/gaps.h"

#include <algorithm>

namespace heartwatch {
namespace {

constexpr size_t kMaxGaps = 1024;

}  // namespace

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

void Gaps::Add(Time began, Time ended) {
  AddSpan(gaps_, Span::Between(began, ended), kMaxGaps);

  // Of the gaps whose allowances have all run out, the latest stands for the rest.
  const auto listened_since = [&](Time time) { return ended - time - AwaySince(time); };
  while (gaps_.size() > 2 && listened_since(gaps_[1].ended) >= startup_grace_) {
    gaps_.erase(gaps_.begin());
  }
}

Duration Gaps::AwaySince(Time time) const {
  Duration away{};
  for (auto gap = gaps_.rbegin(); gap != gaps_.rend() && gap->ended > time; ++gap) {
    away += std::min(gap->length, gap->ended - time);
  }
  return away;
}

}  // namespace heartwatch
