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

Span TimeOffAfter(const Agent& agent, Time wall) {
  return Earlier(Earlier(WindowAfter(*agent.settings, wall), DayOffAfter(*agent.settings, wall)),
                 FirstAfter(wall, agent.work->planned));
}

Time SkippingDaysOff(Time from, Time limit, const Settings& settings, const Clock& clock) {
  if (!settings.days_off || limit <= from) return limit;
  const Time wall = AfterHearing(clock.ToWall(from), limit - from, {}, *settings.days_off);
  return clock.FromWall(wall);
}

bool Replan(Agent& agent, const Spans& windows, const Clock& clock, Time now) {
  // The agent is judged again before any later window matters.
  constexpr size_t kMostAhead = 16;
  constexpr size_t kMostKept = 64;
  if (windows.empty() && agent.work->planned.empty()) return false;
  const Time wall = clock.ToWall(now);
  const Time last_run = std::min(agent.LastHeard(), agent.work->met_until.value_or(kNever));
  Spans planned;
  for (const Span& span : EndingAfter(clock.ToWall(last_run), agent.work->planned)) {
    if (span.began() < wall)
      AddSpan(planned, Span::Between(span.began(), std::min(span.ended, wall)), kMostKept);
  }
  for (const Span& span : std::span(windows).first(std::min(windows.size(), kMostAhead)))
    AddSpan(planned, span);
  if (planned == agent.work->planned) return false;
  agent.work.Edit().planned = std::move(planned);
  return true;
}

}  // namespace heartwatch
