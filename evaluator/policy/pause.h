#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"
#include "evaluator/policy/ended_run.h"

namespace heartwatch {

// From now on nothing is expected of the agent, and no reason holds.
void BeginPause(Agent& agent, bool manual_resume, const Clock& clock, Time now);

// Times the agent afresh, and forgets the trouble that it reported before. Adds the runs that this
// gives up to `ended`.
void EndPause(Agent& agent, bool by_report, const Clock& clock, Time now,
              std::vector<EndedRun>& ended);

// Whether the report ends the agent's pause. `stopped` does not, since agents are paused in order
// to shut them down. A run ends the pause only when it finishes or hangs.
inline bool EndsPause(const Heartbeat& beat, const Agent& agent) {
  return agent.IsPaused() && !agent.interruptions->manual_resume && beat.type != BeatType::kLog &&
         beat.type != BeatType::kStopped && beat.type != BeatType::kRunStarted;
}

// When a run that began during the pause becomes overdue, which ends the pause. Otherwise kNever.
Time PauseEndsAt(const Agent& agent, const Gaps& gaps);

}  // namespace heartwatch
