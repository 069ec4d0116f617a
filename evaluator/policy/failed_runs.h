#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"

// Keeps a job's failed runs apart for each instance, so that one host's success does not clear
// another's failure. A name that was never seen before, such as a new pod's, is taken for a retry.

namespace heartwatch {

// A report with no instance speaks for all of them.
inline bool IsSameInstance(std::string_view one, std::string_view other) {
  return one == other || one.empty() || other.empty();
}

// Whether a run, open or finished, is the one that the report names.
bool IsNamedBy(const Heartbeat& beat, const auto& run) {
  return run.id == beat.run_id && IsSameInstance(run.instance, beat.instance);
}

// For each start and end of a run. `report` is its number among `run_reports`.
void NoteRunner(Agent& agent, const std::string& name, int64_t report, const Clock& clock, Time at);

// Whether the run that `name` is ending takes the place of one that `other` reported as `report`.
bool Supersedes(const Work& work, const std::string& name, const std::string& other,
                int64_t report);

// Clears the failures that the run supersedes, or with `failure` carries their count on.
void NoteResult(Work& work, const std::string& name, std::optional<FailedRuns> failure);

// A healthy heartbeat clears the implied failures of its instance, and of any that has gone.
// Returns whether there were any.
bool ClearImpliedFailures(Agent& agent, const std::string& name);

}  // namespace heartwatch
