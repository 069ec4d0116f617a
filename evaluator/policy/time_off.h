#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"

// Time in which no run is owed: maintenance windows, planned work, and days off. On a day off not
// even a heartbeat is. The spans are in wall time.
namespace heartwatch {

inline bool HasTimeOff(const Agent& agent) {
  return !agent.settings->maintenance.empty() || agent.settings->days_off ||
         !agent.work->planned.empty();
}

// Each gives the first span that ends after `wall`.
Span WindowAfter(const Settings& settings, Time wall);
Span DayOffAfter(const Settings& settings, Time wall);
// Planned work is on the timeline, like the silence that plans it, and `wall` is `ahead` of that.
Span PlannedAfter(const Agent& agent, Time wall, Duration ahead);
Span TimeOffAfter(const Agent& agent, Time wall, Duration ahead);

// A limit that counts from `from`, with its clock stopped on days off. All are on the timeline.
Time SkippingDaysOff(Time from, Time limit, const Settings& settings, const Clock& clock);

// Whether windows and planned work move its due time. One that has never reported may be a job.
inline bool MayBeJob(const Agent& agent) { return agent.IsOccasional() || !agent.heard_at; }

// `windows` are those of the silences that there are now. What has passed of any other stays, as a
// run that fell in it must not become owed afterwards. Returns whether anything has changed.
bool Replan(Agent& agent, const Spans& windows, Time now);

}  // namespace heartwatch
