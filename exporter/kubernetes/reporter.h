#pragma once

#include <memory>

#include "exporter/kubernetes/dead_nodes.h"

namespace heartwatch::kubernetes {

// Turns what the cluster shows of one object into reports. It remembers what it has said, so it is
// thrown away if heartwatch may not have heard. It owns no clock or socket.
class Reporter {
 public:
  virtual ~Reporter() = default;
  virtual Reports Report(const Object& object, const Cluster& cluster, const AgentState& state,
                         Time now) = 0;
};

// `stranded` is whether heartwatch already has the workload behind one of the dead `nodes`.
std::unique_ptr<Reporter> NewWorkloadReporter(const AgentState& state, DeadNodes& nodes,
                                              bool stranded);

// If the CronJob is new to heartwatch, only the last of the Jobs that finished before
// `watched_until` is reported.
std::unique_ptr<Reporter> NewCronJobReporter(const AgentState& state, KnownRuns runs,
                                             Time watched_until);

// For an agent that sends its own heartbeats: it says only what the agent cannot.
std::unique_ptr<Reporter> NewAdoptedReporter(const Object& object, const AgentState& state);

// A packet that takes back all that an adopted reporter may have said of the object with this key.
Json Withdrawal(const std::string& key);

}  // namespace heartwatch::kubernetes
