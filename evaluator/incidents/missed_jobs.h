#pragma once

#include "evaluator/fleet/fleet.h"
#include "evaluator/incidents/incident_table.h"

// A cause may shape the page about a missed run, but never hides it.

namespace heartwatch {

// At most this many incidents behind a cause are listed or released together. The rest follow when
// their timers fire.
inline constexpr size_t kMostJobsAtOnce = 1000;

// If the job has missed a run, lists it in the cause's messages. Both are given as incident ids.
void ListMissedJob(int64_t job, int64_t cause, const Fleet& fleet, IncidentTable& table, Time now);

// Call when a job's time to run after a cause's outage is over. Ends the wait of the other jobs
// behind that cause which share a receiver with it, so that each receiver gets one message.
void ReleaseJobsWith(const Incident& job, const Fleet& fleet, IncidentTable& table, Time now);

}  // namespace heartwatch
