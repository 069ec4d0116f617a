#pragma once

#include <tuple>

#include "exporter/kubernetes/cluster.h"
#include "exporter/kubernetes/standing.h"

// What there is to say of one Job.

namespace heartwatch::kubernetes {

// Those that have finished first, in the order that they did.
inline std::tuple<Time, Time, std::string_view> OrderOf(const Job& job) {
  return {job.finished.value_or(kNever), job.created, job.name};
}

// The gravest of its Pods' faults. It may be that of a Pod which has been deleted.
Fault FaultOf(const Job& job, const Pods& pods, const std::string& space);

// Of a Job that has failed. The exit to blame is one that `ok_exit_codes` does not excuse, if there
// is any. Its code speaks for the Job only if all of the work has been done.
struct Ending {
  Fault fault;
  bool all_done = false;
};
Ending EndingOf(const Job& job, const Pods& pods, const std::string& space,
                const Standing& standing);

// Of a Job that has not finished. It has failed if it has been unable to start for `grace`, or
// suspended for far longer.
struct Progress {
  Health status = Health::kHealthy;
  bool troubled = false;
  std::string message;

  [[nodiscard]] auto Gravity() const { return std::pair(status, troubled); }
};
Progress ProgressOf(const Job& job, const Pods& pods, const std::string& space,
                    const Standing& standing, Time now, Reports& reports);

// The watcher may know what heartwatch does not: the Job's wait in a queue, its deadline, or until
// heartwatch has `timed` a run, the lengths of those that it has `seen` in the cluster. The run is
// then renewed, up to the time that this gives.
Time RenewUntil(const Job& job, bool timed, const RunLengths& seen, const Standing& standing);

// Of a Job that has finished.
std::string DescribeEnd(const Job& job, const Fault& fault);

}  // namespace heartwatch::kubernetes
