#include "evaluator/policy/gaps.h"

#include <algorithm>

namespace heartwatch {
namespace {

constexpr size_t kMaxGaps = 1024;

}  // namespace

void Gaps::Add(Time began, Time ended) {
  AddSpan(gaps_, Span::Between(began, ended), kMaxGaps);

  // Old gaps whose allowances have all run out are dropped, except for the latest of them.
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
