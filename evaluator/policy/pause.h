#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"
#include "evaluator/policy/ended_run.h"

namespace heartwatch {

// From now on nothing is expected of the agent, and no reason holds.
void BeginPause(Agent& agent, bool manual_resume, const Clock& clock, Time now);

// Times the agent afresh, and holds nothing against it that it reported before. Adds the runs that
// this gives up to `ended`.
void EndPause(Agent& agent, bool by_report, const Clock& clock, Time now,
              std::vector<EndedRun>& ended);

// Whether the report ends the agent's pause. Shutting down is what one pauses an agent for. A run
// ends it when it finishes, or hangs.
inline bool EndsPause(const Heartbeat& beat, const Agent& agent) {
  return agent.paused_at && !agent.manual_resume && beat.type != BeatType::kLog &&
         beat.type != BeatType::kStopped && beat.type != BeatType::kRunStarted;
}

// When a run that began in its pause is overdue, or kNever.
Time PauseEndsAt(const Agent& agent, const Gaps& gaps);

}  // namespace heartwatch
