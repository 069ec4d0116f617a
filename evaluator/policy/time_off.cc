#include "evaluator/policy/time_off.h"

#include "evaluator/policy/unheard.h"

namespace heartwatch {

Span WindowAfter(const Settings& settings, Time wall) {
  Span first = kNoSpan;
  for (const MaintenanceWindow& window : settings.maintenance)
    first = Earlier(first, window.After(wall));
  return first;
}

Span DayOffAfter(const Settings& settings, Time wall) {
  return settings.days_off ? FirstAfter(wall, *settings.days_off) : kNoSpan;
}

Span PlannedAfter(const Agent& agent, Time wall, Duration ahead) {
  const Span span = FirstAfter(Plus(wall, -ahead), agent.work->planned);
  return {Plus(span.ended, ahead), span.length};
}

Span TimeOffAfter(const Agent& agent, Time wall, Duration ahead) {
  return Earlier(Earlier(WindowAfter(*agent.settings, wall), DayOffAfter(*agent.settings, wall)),
                 PlannedAfter(agent, wall, ahead));
}

Time SkippingDaysOff(Time from, Time limit, const Settings& settings, const Clock& clock) {
  if (!settings.days_off || limit <= from) return limit;
  const Time wall = AfterHearing(clock.ToWall(from), limit - from, {}, *settings.days_off);
  return clock.FromWall(wall);
}

bool Replan(Agent& agent, const Spans& windows, Time now) {
  // The agent is judged again before any later window matters.
  constexpr size_t kMostAhead = 16;
  constexpr size_t kMostKept = 64;
  if (windows.empty() && agent.work->planned.empty()) return false;
  const Time last_run = std::min(agent.LastHeard(), agent.work->met_until.value_or(kNever));
  Spans planned;
  for (const Span& span : EndingAfter(last_run, agent.work->planned)) {
    if (span.began() < now)
      AddSpan(planned, Span::Between(span.began(), std::min(span.ended, now)), kMostKept);
  }
  for (const Span& span : std::span(windows).first(std::min(windows.size(), kMostAhead)))
    AddSpan(planned, span);
  if (planned == agent.work->planned) return false;
  agent.work.Edit().planned = std::move(planned);
  return true;
}

}  // namespace heartwatch
