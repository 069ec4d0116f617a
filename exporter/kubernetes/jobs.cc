#include "exporter/kubernetes/jobs.h"

#include <fmt/core.h>

#include "exporter/kubernetes/faults.h"

namespace heartwatch::kubernetes {
namespace {

constexpr Duration kPatienceWithNoHistory = 6h;
constexpr Duration kTimeToEndJob = 5min;

// Since when it has been unable to begin an attempt, or kNever. The pause between two attempts does
// not count.
Time WaitingSince(const Job& job, const Pods& pods) {
  Time since = pods.empty() && !job.had_pods ? job.created : kNever;
  for (const auto& [uid, pod] : pods) {
    if (pod.live && !pod.pending) return kNever;
    if (pod.pending) since = std::min(since, pod.created);
  }
  return since;
}

}  // namespace

Fault FaultOf(const Job& job, const Pods& pods, const std::string& space) {
  // What holds up the present attempt matters more than how an earlier one ended.
  const auto gravity = [](const Pod& pod) {
    return std::tuple(pod.pending, pod.fault.weight, pod.created);
  };
  const Pod* worst = nullptr;
  for (const auto& [uid, pod] : pods) {
    if (pod.deleting || (!pod.pending && !pod.fault.IsDefinite())) continue;
    if (worst == nullptr || gravity(pod) > gravity(*worst)) worst = &pod;
  }
  if (worst != nullptr) return worst->fault;
  Fault last = job.fault;
  last.command = KubectlLine(space, "describe job " + job.name);
  if (last.text.empty() && !job.had_pods && pods.empty()) last.text = "It has no Pod";
  return last;
}

Progress ProgressOf(const Job& job, const Pods& pods, const std::string& space,
                    const Standing& standing, Time now, Reports& reports) {
  const Fault fault = FaultOf(job, pods, space);
  // Kubernetes drops the fraction of a second.
  const Time since = Plus(WaitingSince(job, pods), 1s);
  if (reports.Reached(Plus(since, standing.grace), now)) {
    return {Health::kFailed, true,
            Paragraph({fmt::format("Job {} has been unable to start for {}.", job.name,
                                   FormatDuration(standing.grace)),
                       Describe(fault)})};
  }
  // In time for the page to say why, should `max_runtime` run out first.
  const Time slow_at = Plus(since, std::min(standing.grace, standing.max_runtime) / 2);
  if (fault.IsDefinite() || reports.Reached(slow_at, now)) {
    return {Health::kHealthy, true, Describe(fault)};
  }
  return {Health::kHealthy, false,
          fmt::format("Job {} has started. Check: {}", job.name,
                      KubectlLine(space, "logs job/" + job.name + " --tail=50"))};
}

Time RenewUntil(const Job& job, bool timed, const RunLengths& seen, const Standing& standing) {
  if (standing.max_runtime_is_chosen || (timed && !job.deadline)) return kAtOnce;
  const Duration usual = seen.runs > 0 ? seen.Limit(standing.grace) : kPatienceWithNoHistory;
  const Duration limit = timed ? standing.max_runtime : RunLengths().Limit(standing.grace);
  return job.created + (job.deadline ? *job.deadline + kTimeToEndJob : usual) - limit;
}

std::string DescribeEnd(const Job& job, const Fault& fault) {
  if (job.name.empty()) {
    return fmt::format("A Job ended and was deleted while the watcher was away: {}.",
                       job.failure.empty() ? "it succeeded" : job.failure);
  }
  if (job.failure.empty()) return "Job " + job.name + " succeeded.";
  return Paragraph({fmt::format("Job {} failed: {}.", job.name, job.failure),
                    fault.text.empty() ? "Check: " + fault.command : Describe(fault)});
}

}  // namespace heartwatch::kubernetes
