#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"
#include "evaluator/policy/ended_run.h"

// Archiving stops the watch on an agent, but keeps what the agent needs if it comes back.

namespace heartwatch {

// Whether an ephemeral agent has said `stopped` with no failed run, and so is to be archived.
bool HasLeft(const Agent& agent);

// When the agent will have been silent for `archive_after`. kNever while its silence could still
// page, since it must go down first.
Time ArchiveAt(const Agent& agent, const Gaps& gaps);

// Cuts the record down to what the agent needs if it comes back. Returns false if that is nothing.
bool Shelve(Agent& agent, Time now);

// Watches an archived agent again, with its new settings. Nothing was expected of it meanwhile.
// Adds the runs that this gives up to `ended`.
void Unshelve(Agent& agent, const Clock& clock, Time now, std::vector<EndedRun>& ended);

// Call before the first verdict after Unshelve. The reasons that held at archiving hold again, and
// so page again. Staleness does not, if the agent's own report brought it back.
void RestoreStanding(Agent& agent, bool by_report, const Clock& clock, Time now);

}  // namespace heartwatch
