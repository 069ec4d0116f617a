#include "evaluator/policy/run_lengths.h"

#include <algorithm>

namespace heartwatch {
namespace {

constexpr Duration kTerm = 32 * 24h;
constexpr int64_t kRunsInTerm = 3;

constexpr Duration kLimitOfFirstRun = 1h;

// The lowest limit for a job with no grace: a run of one second may well take three.
constexpr Duration kLeastLimit = 1min;

}  // namespace

void RunLengths::AddGoodRun(Duration length, Time at) {
  if (runs == 0 || (runs >= kRunsInTerm && at - term_began >= kTerm)) *this = {at, 0, 0s, longest};
  ++runs;
  longest = std::max(longest, length);
}

Duration RunLengths::Limit(Duration grace) const {
  if (runs == 0) return std::max(grace, kLimitOfFirstRun);
  return std::max(2 * Longest(), grace > 0s ? grace : kLeastLimit);
}

}  // namespace heartwatch
