#pragma once

#include <tuple>

#include "exporter/kubernetes/agent_state.h"
#include "exporter/kubernetes/cluster.h"

// What there is to say of one Job.

namespace heartwatch::kubernetes {

// A sort key: finished Jobs first, in the order that they finished.
inline std::tuple<Time, Time, std::string_view> OrderOf(const Job& job) {
  return {job.finished.value_or(kNever), job.created, job.name};
}

// The worst fault of the Job's Pods, which may be that of a deleted Pod.
Fault FaultOf(const Job& job, const Pods& pods, const std::string& space);

// How a failed Job ended. The fault is an exit that `ok_exit_codes` does not excuse, if there is
// any. Its code stands for the whole Job only if `all_done`.
struct Ending {
  Fault fault;
  bool all_done = false;
};
Ending EndingOf(const Job& job, const Pods& pods, const std::string& space,
                const AgentState& state);

// How an unfinished Job is doing. It has failed if it has been unable to start for `grace`, or has
// been suspended for far longer.
struct Progress {
  Health status = Health::kHealthy;
  bool troubled = false;
  std::string message;

  [[nodiscard]] auto Gravity() const { return std::pair(status, troubled); }
};
Progress ProgressOf(const Job& job, const Pods& pods, const std::string& space,
                    const AgentState& state, Time now, Reports& reports);

// Until when the watcher renews the Job's run, to keep it from becoming overdue. The watcher may
// know what heartwatch does not: the Job's wait in a queue, its deadline, or, until heartwatch has
// `timed` a run, the lengths of the runs `seen` in the cluster.
Time RenewUntil(const Job& job, bool timed, const RunLengths& seen, const AgentState& state);

// How a finished Job ended, in words.
std::string DescribeEnd(const Job& job, const Fault& fault);

}  // namespace heartwatch::kubernetes
