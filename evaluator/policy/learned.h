#pragma once

#include <span>

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"

// Connects an agent with its rhythm, which `learning` keeps.

namespace heartwatch {

inline learning::Locale LocaleOf(const Settings& settings, const Clock& clock) {
  return {settings.ScheduleZone(), clock.Ahead()};
}

// Whether it is judged by its history, and has one.
inline bool HasLearned(const Agent& agent) {
  return agent.settings->Learns() && agent.work->rhythm;
}

// Takes in a run that has ended, or a report that stands for one. `causes` are the agents that its
// reports pass through. Call it before the agent's own times are updated.
void NoteArrival(Agent& agent, const learning::Arrival& run, std::span<const Agent* const> causes,
                 const Clock& clock, const Gaps& gaps);

// For a job of an earlier release, whose stored runs are all that there is. They come oldest first.
void RecallRun(Work& work, const EndedRun& run, Duration ahead);

// Its next run that is expected, with the grace in force.
learning::Forecast NextLearnedRun(const Agent& agent, const Clock& clock);

// The same, after a run at `time`.
Time LearnedRunAfter(const Agent& agent, Time time, const Clock& clock);

// Whether a run that began `later` is nearer to the one before it than to the next that is due.
bool MayBeRetry(const Agent& agent, Time before, Time later, const Clock& clock);

}  // namespace heartwatch
