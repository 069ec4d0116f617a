#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/incidents/incident.h"

// How long a silent agent is waited for, given the outages of its causes. All of it is pure.
//
//   host  ──────▓▓▓▓▓▓▓▓▓▓▓▓▓▓──────────────────────
//   agent    due ┘   deadline ┘└─ its time to report ─┤ paged by itself

namespace heartwatch {

// Whether the agent's silence is a run that it has missed, or has not finished.
inline bool HasMissedRun(const Agent& agent) {
  return agent.IsOccasional() &&
         agent.holding.HasAny({Reason::kHeartbeatStale, Reason::kRunOverdue});
}

// Adds an outage of `cause` to the blame, unless it was over before the agent's report was due.
void NoteOutage(Blame& blame, const Agent& agent, const std::string& cause, const Outage& outage);

// When the agent had plainly failed to report. A cause that was still heard after this cannot be to
// blame.
Time LapseOf(const Blame& blame, const Agent& agent, const Gaps& gaps);

// When the agent has had its time to report, after the outages so far. A job gets only its grace:
// if it got until its next slot, that run would hide the one that it missed.
Time EndOfWait(const Blame& blame, const Agent& agent, const Gaps& gaps);

// Shortens `until`, the job's EndOfWait, if the cause was back before the job's deadline and the
// next run is too far off to make up for the missed one.
Time EarliestEndOfWait(Time until, const Blame& blame, const Agent& agent, const Clock& clock,
                       const Gaps& gaps);

}  // namespace heartwatch
