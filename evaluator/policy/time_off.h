#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"

// Time in which no run is owed: maintenance windows, planned work, and days off. On a day off no
// heartbeat is owed either. The spans are in wall time.
namespace heartwatch {

inline bool HasTimeOff(const Agent& agent) {
  return !agent.settings->maintenance.empty() || agent.settings->days_off ||
         !agent.work->planned.empty();
}

// Each gives the first span that ends after `wall`.
Span WindowAfter(const Settings& settings, Time wall);
Span DayOffAfter(const Settings& settings, Time wall);
// Planned work is stored on the timeline, like its silence. `ahead` converts it to wall time.
Span PlannedAfter(const Agent& agent, Time wall, Duration ahead);
Span TimeOffAfter(const Agent& agent, Time wall, Duration ahead);

// Postpones `limit` by the days off since `from`, as if the clock stopped on them. All three times
// are on the timeline.
Time SkippingDaysOff(Time from, Time limit, const Settings& settings, const Clock& clock);

// Whether windows and planned work move the agent's due time, as they do a job's. An agent that has
// never reported may be a job.
inline bool MayBeJob(const Agent& agent) { return agent.IsOccasional() || !agent.heard_at; }

// Sets the agent's planned work to `windows`, which come from the current silences. The past part
// of a removed window stays, so that a run which fell in it does not become owed afterwards.
// Returns whether anything changed.
bool Replan(Agent& agent, const Spans& windows, Time now);

}  // namespace heartwatch
