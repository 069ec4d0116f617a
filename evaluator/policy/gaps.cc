#include "evaluator/policy/gaps.h"

#include <algorithm>

namespace heartwatch {
namespace {

constexpr size_t kMaxGaps = 1024;

}  // namespace

void Gaps::Add(Time began, Time ended) {
  // Old gaps stay while there is room, for replays and for jobs that run seldom. The oldest can go
  // once the next one's allowances have run out too. Otherwise AddSpan merges the two.
  const auto listened_since = [&](Time time) { return began - time - AwaySince(time); };
  if (gaps_.size() >= kMaxGaps && listened_since(gaps_[1].ended) >= startup_grace_)
    gaps_.erase(gaps_.begin());
  AddSpan(gaps_, Span::Between(began, ended), kMaxGaps);
}

Duration Gaps::AwaySince(Time time) const {
  Duration away{};
  for (auto gap = gaps_.rbegin(); gap != gaps_.rend() && gap->ended > time; ++gap) {
    away += std::min(gap->length, gap->ended - time);
  }
  return away;
}

}  // namespace heartwatch
