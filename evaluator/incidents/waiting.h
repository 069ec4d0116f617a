#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/incidents/incident.h"

// How long a silent agent is waited for, given the outages of its causes. All of it is pure.
//
//   host  ──────▓▓▓▓▓▓▓▓▓▓▓▓▓▓──────────────────────
//   agent    due ┘   deadline ┘└─ its time to report ─┤ paged by itself

namespace heartwatch {

// Whether its silence is a run that it has missed, or has not finished.
inline bool HasMissedRun(const Agent& agent) {
  return agent.IsOccasional() &&
         agent.holding.HasAny({Reason::kHeartbeatStale, Reason::kRunOverdue});
}

// Takes in an outage of `cause`, unless it was over before the agent's report was due.
void NoteOutage(Blame& blame, const Agent& agent, const std::string& cause, const Outage& outage);

// A cause that was still being heard after this cannot have kept the agent from reporting.
Time LapseOf(const Blame& blame, const Agent& agent, const Gaps& gaps);

// When it has had its time to report, after the outages so far. A job has its grace: were it given
// its next slot, that run would hide the one that it missed.
Time EndOfWait(const Blame& blame, const Agent& agent, const Gaps& gaps);

// A job need not have all of its grace again if the cause was back before its deadline, and its
// next run is too far off to make up for the missed one. `until` is its EndOfWait.
Time EarliestEndOfWait(Time until, const Blame& blame, const Agent& agent, const Clock& clock,
                       const Gaps& gaps);

}  // namespace heartwatch
