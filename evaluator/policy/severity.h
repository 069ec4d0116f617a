#pragma once

#include "evaluator/policy/agent.h"

namespace heartwatch {

// How bad a reason is. An incident pages again each time that it reaches a higher rank.
enum class Rank : uint8_t { kNone, kImpaired, kFailing, kSilent, kCutOff };
constexpr auto NamesOf(Rank) { return Names("none", "impaired", "failing", "silent", "cut-off"); }

Rank RankOf(const Agent& agent, Reason reason);

// Of `reasons`, the first with the highest rank.
std::optional<Reason> WorstOf(const Agent& agent, Reasons reasons);

// The reasons that come from hearing nothing, and so may have their cause elsewhere.
inline const Reasons kAbsences{Reason::kRunOverdue, Reason::kHeartbeatStale,
                               Reason::kTooFewInstances};

// The reasons that end as time passes, with no report.
inline const Reasons kEndedByTime{Reason::kCrashloop, Reason::kFailureRate, Reason::kTooManyRuns};

}  // namespace heartwatch
