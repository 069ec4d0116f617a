#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"
#include "evaluator/policy/ended_run.h"

// Archiving stops the watch on an agent, and destroys nothing that it would come back to.

namespace heartwatch {

// An ephemeral agent that has said `stopped` with no failed run, and is to be archived.
bool HasLeft(const Agent& agent);

// When it has been silent for `archive_after`. One whose silence pages must have gone down first.
Time ArchiveAt(const Agent& agent, const Gaps& gaps);

// Cuts the record down to what it would come back with. Returns false if that is nothing.
bool Shelve(Agent& agent, Time now);

// Takes up the watch again, with the agent's new settings. Nothing was expected of it meanwhile.
// Adds the runs that this gives up to `ended`.
void Unshelve(Agent& agent, const Clock& clock, Time now, std::vector<EndedRun>& ended);

// At its first verdict after that: what held against it holds again, and so is paged again. A
// report of its own ends its absence.
void RestoreStanding(Agent& agent, bool by_report, const Clock& clock, Time now);

}  // namespace heartwatch
