#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"

namespace heartwatch {

// Adds to `ended` each run that a stale job has missed since this was last asked, or the first
// hundred if there are more.
Upkeep MissRuns(Agent& agent, const Clock& clock, Time now, std::vector<EndedRun>& ended);

// The job has run again, from `began`, which meets that slot. If it was stale, the slots that it
// has passed over are missed too, though their grace is not over.
void NoteRunBegan(Time began, Agent& agent, const Clock& clock, std::vector<EndedRun>& ended);

}  // namespace heartwatch
