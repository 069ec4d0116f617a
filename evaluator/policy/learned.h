#pragma once

#include <span>

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"

// Connects an agent with its rhythm, which `learning` keeps.

namespace heartwatch {

inline learning::Locale LocaleOf(const Settings& settings, const Clock& clock) {
  return {settings.ScheduleZone(), clock.Ahead()};
}

// Whether the agent's schedule is learned from its history, and it has a history.
inline bool HasLearned(const Agent& agent) {
  return agent.settings->Learns() && agent.work->rhythm;
}

// Takes in a run that has ended, or a report that stands for one. `causes` are the agents that its
// reports pass through. Call it before the agent's own times are updated.
void NoteArrival(Agent& agent, const learning::Arrival& run, std::span<const Agent* const> causes,
                 const Clock& clock, const Gaps& gaps);

// Feeds a stored run into the rhythm, for a job from a release that kept none. Call oldest first.
void RecallRun(Work& work, const EndedRun& run, Duration ahead);

// The forecast of the agent's next run, with the grace in force.
learning::Forecast NextLearnedRun(const Agent& agent, const Clock& clock);

// When the next run would be due after a run at `time`.
Time LearnedRunAfter(const Agent& agent, Time time, const Clock& clock);

// Whether a run that began at `later` is nearer to the one at `before` than to the next one due.
bool MayBeRetry(const Agent& agent, Time before, Time later, const Clock& clock);

}  // namespace heartwatch
