#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"

namespace heartwatch {

// Adds to `ended` each run that a stale job has missed since the last call, up to a hundred.
TimedUpdate MissRuns(Agent& agent, const Clock& clock, Time now, std::vector<EndedRun>& ended);

// Notes that a run began at `began`, which meets its slot. If the job was stale, the slots that it
// skipped are recorded as missed, even though their grace is not over.
void NoteRunBegan(Time began, Agent& agent, const Clock& clock, std::vector<EndedRun>& ended);

}  // namespace heartwatch
