#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"

// Keeps a job's failed runs apart for each instance, so that one host's success does not clear
// another's failure. A name that was never seen before, such as a new pod's, is taken for a retry.

namespace heartwatch {

// Whether two instance names match. An empty name matches every instance.
inline bool IsSameInstance(std::string_view one, std::string_view other) {
  return one == other || one.empty() || other.empty();
}

// Whether a run, open or finished, is the one that the report names.
bool IsNamedBy(const Heartbeat& beat, const auto& run) {
  return run.id == beat.run_id && IsSameInstance(run.instance, beat.instance);
}

// Remembers the instance. Call at each start and end of a run, with the report's number among
// `run_reports`.
void NoteRunner(Agent& agent, const std::string& name, int64_t report, const Clock& clock, Time at);

// Whether the run that instance `name` is ending replaces the one that instance `other` reported as
// number `report`: the instances match, or `name` first appeared afterwards and so is a retry.
bool Supersedes(const Work& work, const std::string& name, const std::string& other,
                int64_t report);

// Clears the failures that the run supersedes. If it failed too, `failure` continues their streak.
void NoteResult(Work& work, const std::string& name, std::optional<FailedRuns> failure);

// A healthy heartbeat clears the implied failures of its instance, and of any that has gone.
// Returns whether there were any.
bool ClearImpliedFailures(Agent& agent, const std::string& name);

}  // namespace heartwatch
