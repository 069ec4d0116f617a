#pragma once

#include "exporter/kubernetes/agent_state.h"
#include "exporter/kubernetes/cluster.h"

namespace heartwatch::kubernetes {

// For the first look at a CronJob. Adds to `known.ended` the Jobs that need no report, though
// heartwatch does not list them: it may have dropped them, or they came before the watcher.
//
// Returns nameless placeholders for the Jobs that only the CronJob's status still shows.
Jobs CatchUp(const Object& object, const Jobs& shown, std::optional<Time> told_success,
             Time watched_until, KnownRuns& known);

}  // namespace heartwatch::kubernetes
