#include "evaluator/policy/gaps.h"

#include <algorithm>

namespace heartwatch {
namespace {

constexpr size_t kMaxGaps = 1024;

}  // namespace

void Gaps::Add(Time began, Time ended) {
  Duration listened{};
  if (!gaps_.empty()) {
    began = std::max(began, gaps_.back().ended);
    listened = gaps_.back().listened + (began - gaps_.back().ended);
  }
  gaps_.push_back({ended, ended - began, listened});

  // Of the gaps whose allowances have all run out, the latest stands for the rest.
  while (gaps_.size() > 2 && listened - gaps_[1].listened >= startup_grace_) {
    gaps_.erase(gaps_.begin());
  }
  // Merging keeps the earlier count, so that no number of restarts can renew an allowance.
  if (gaps_.size() > kMaxGaps) {
    gaps_[1].listened = gaps_[0].listened;
    gaps_.erase(gaps_.begin());
  }
}

Time Gaps::Enforceable(Time heard, Time deadline) const {
  if (!AnyAfter(heard)) return deadline;
  const Gap& first = *std::ranges::upper_bound(gaps_, heard, {}, &Gap::ended);
  const Gap& last = gaps_.back();
  const Duration allowance = std::min(startup_grace_, deadline - heard);
  const Duration owed = allowance - (last.listened - first.listened);
  return owed > 0s ? std::max(deadline, last.ended + owed) : deadline;
}

Time Gaps::AfterListening(Time from, Duration length) const {
  Time until = from + length;
  for (auto gap = std::ranges::upper_bound(gaps_, from, {}, &Gap::ended);
       gap != gaps_.end() && gap->ended - gap->length < until; ++gap) {
    until = Plus(until, std::min(gap->length, gap->ended - from));
  }
  return until;
}

Duration Gaps::AwaySince(Time time) const {
  Duration away{};
  for (auto gap = gaps_.rbegin(); gap != gaps_.rend() && gap->ended > time; ++gap) {
    away += std::min(gap->length, gap->ended - time);
  }
  return away;
}

}  // namespace heartwatch
