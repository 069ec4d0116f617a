#include "evaluator/policy/severity.h"

#include <algorithm>

namespace heartwatch {

Rank RankOf(const Agent& agent, Reason reason) {
  switch (reason) {
    case Reason::kCutOff:
      return Rank::kCutOff;
    case Reason::kHeartbeatStale:
      return Rank::kSilent;
    case Reason::kRunOverdue: {
      // A job that hangs goes stale too, and that is the same silence.
      const auto heard_since = [&](const Run& run) { return agent.heard_at > run.renewed; };
      return std::ranges::any_of(agent.work->runs, heard_since) ? Rank::kFailing : Rank::kSilent;
    }
    case Reason::kCrashloop:
    case Reason::kFailed:
    case Reason::kConsecutiveFailures:
    case Reason::kFailureRate:
    case Reason::kTooFewInstances:
      return Rank::kFailing;
    case Reason::kTooManyRuns:
    case Reason::kDegradedTooLong:
    case Reason::kNoProgress:
    case Reason::kIdleTooLong:
      return Rank::kImpaired;
  }
  return Rank::kNone;
}

std::optional<Reason> WorstOf(const Agent& agent, Reasons reasons) {
  if (!reasons.Any()) return std::nullopt;
  return std::ranges::max(reasons.List(), {}, [&](Reason reason) { return RankOf(agent, reason); });
}

}  // namespace heartwatch
