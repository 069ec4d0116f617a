#include "exporter/kubernetes/jobs.h"

#include <fmt/core.h>

#include "exporter/kubernetes/faults.h"

namespace heartwatch::kubernetes {
namespace {

constexpr Duration kPatienceWithNoHistory = 6h;
constexpr Duration kTimeToEndJob = 5min;
constexpr Duration kPatienceInQueue = 24h;

// Since when the Job has been unable to begin an attempt, or kNever. The pause between two attempts
// does not count.
Time WaitingSince(const Job& job, const Pods& pods) {
  Time since = pods.empty() && !job.had_pods ? job.Began() : kNever;
  for (const auto& [uid, pod] : pods) {
    if (pod.live && !pod.pending) return kNever;
    if (pod.pending) since = std::min(since, pod.created);
  }
  return since;
}

std::string DescribeCommand(const Job& job, const std::string& space) {
  return KubectlLine(space, "describe job " + job.name);
}

// What holds up the present attempt matters more than how an earlier one ended.
Attempt WorstAttempt(const Job& job, const Pods& pods, const std::string& space) {
  const auto gravity = [](const Pod& pod) {
    return std::tuple(pod.pending, pod.fault.weight, pod.created);
  };
  const Pod* worst = nullptr;
  for (const auto& [uid, pod] : pods) {
    if ((pod.deleting && !pod.disrupted) || (!pod.pending && !pod.fault.IsDefinite())) continue;
    if (worst == nullptr || gravity(pod) > gravity(*worst)) worst = &pod;
  }
  if (worst != nullptr && (worst->pending || worst->created >= job.last_attempt.began)) {
    return {worst->created, worst->fault, worst->exits};
  }
  Attempt last = job.last_attempt;
  last.fault.command = DescribeCommand(job, space);
  for (Fault& exit : last.exits) exit.command = last.fault.command;
  if (last.fault.text.empty() && !job.had_pods && pods.empty()) last.fault.text = "It has no Pod";
  return last;
}

// A queueing controller makes a Job wait for hours as a matter of course. One that nobody ever
// resumes is still a run that has not happened.
Progress WhileSuspended(const Job& job, const std::string& space, const AgentState& state, Time now,
                        Reports& reports) {
  const Duration patience = std::max(kPatienceInQueue, state.grace);
  const bool too_long = reports.Reached(Plus(job.suspended.value_or(now), patience), now);
  return {
      too_long ? Health::kFailed : Health::kHealthy, too_long,
      fmt::format("Job {} {}. Check: {}", job.name,
                  too_long ? "has been suspended for " + FormatDuration(patience) : "is suspended",
                  DescribeCommand(job, space))};
}

}  // namespace

Fault FaultOf(const Job& job, const Pods& pods, const std::string& space) {
  return WorstAttempt(job, pods, space).fault;
}

Ending EndingOf(const Job& job, const Pods& pods, const std::string& space,
                const AgentState& state) {
  const Attempt worst = WorstAttempt(job, pods, space);
  std::vector<Fault> exits = worst.exits;
  bool all_done = !job.undone && !exits.empty();
  // Each Pod of such a Job has work of its own. In any other Job, the Pods retry the same work.
  if (job.pods_needed > 1) {
    all_done &= std::ssize(pods) >= job.pods_needed;
    for (const auto& [uid, pod] : pods) {
      all_done &= !pod.exits.empty() || (!pod.live && !pod.deleting && pod.fault.text.empty());
      std::ranges::copy(pod.exits, std::back_inserter(exits));
    }
  }
  for (const Fault& exit : exits) {
    if (!Contains(state.ok_exit_codes, exit.exit_code.value_or(0))) return {exit, all_done};
  }
  return {worst.fault, all_done};
}

Progress ProgressOf(const Job& job, const Pods& pods, const std::string& space,
                    const AgentState& state, Time now, Reports& reports) {
  if (job.suspended) return WhileSuspended(job, space, state, now, reports);
  const Fault fault = FaultOf(job, pods, space);
  // Kubernetes drops the fraction of a second.
  const Time since = Plus(WaitingSince(job, pods), 1s);
  if (reports.Reached(Plus(since, state.grace), now)) {
    return {Health::kFailed, true,
            Paragraph({fmt::format("Job {} has been unable to start for {}.", job.name,
                                   FormatDuration(state.grace)),
                       Describe(fault)})};
  }
  // Report the fault early enough for the page to include it, should `max_runtime` run out first.
  const Time slow_at = Plus(since, std::min(state.grace, state.max_runtime) / 2);
  if (fault.IsDefinite() || reports.Reached(slow_at, now)) {
    return {Health::kHealthy, true, Describe(fault)};
  }
  return {Health::kHealthy, false,
          fmt::format("Job {} has started. Check: {}", job.name,
                      KubectlLine(space, "logs job/" + job.name + " --tail=50"))};
}

Time RenewUntil(const Job& job, bool timed, const RunLengths& seen, const AgentState& state) {
  if (job.suspended) return kNever;
  // Its time, and its deadline, count from when it was resumed.
  const Time resumed = job.resumed.value_or(kAtOnce);
  if (state.max_runtime_is_chosen || (timed && !job.deadline)) return resumed;
  const Duration usual = seen.runs > 0 ? seen.Limit(state.grace) : kPatienceWithNoHistory;
  const Duration limit = timed ? state.max_runtime : RunLengths().Limit(state.grace);
  return std::max(resumed,
                  job.Began() + (job.deadline ? *job.deadline + kTimeToEndJob : usual) - limit);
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
