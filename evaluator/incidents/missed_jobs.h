#pragma once

#include "evaluator/fleet/fleet.h"
#include "evaluator/incidents/roster.h"

// A cause may shape the page about a missed run, but never hides it.

namespace heartwatch {

// So many incidents behind a cause are listed or released together. The rest follow by their
// timers.
inline constexpr size_t kMostJobsAtOnce = 1000;

// Has the cause's messages name the job, if it has missed a run.
void ListMissedJob(int64_t job, int64_t cause, const Fleet& fleet, Roster& roster, Time now);

// The job's time to run after a cause's outage is over. This ends the wait of the others behind
// that cause which share a receiver with it, so that each receiver gets one message.
void ReleaseJobsWith(const Incident& job, const Fleet& fleet, Roster& roster, Time now);

}  // namespace heartwatch
