#include "exporter/kubernetes/health.h"

#include <fmt/core.h>

#include "exporter/kubernetes/faults.h"

namespace heartwatch::kubernetes {
namespace {

constexpr Duration kSteadyAfterRestart = 1min;

// A summary of a workload's live Pods.
struct PodSummary {
  const Pod* worst = nullptr;    // The worst of those that are not ready.
  const Pod* crashed = nullptr;  // The last to restart.
  Time first_unready = kNever;
  std::optional<Time> last_unready;
  Time newest_ready;
  Time longest_up = kNever;  // The earliest last restart of any ready Pod.

  explicit PodSummary(const Pods& pods) {
    const auto gravity = [](const Pod& pod) {
      return std::pair(pod.fault.weight, Time() - pod.created);
    };
    const auto recency = [](const Pod& pod) { return std::pair(pod.last_crash_at, pod.restarts); };
    for (const auto& [uid, pod] : pods) {
      if (!pod.live) continue;
      if (pod.restarts > 0 && (crashed == nullptr || recency(pod) > recency(*crashed))) {
        crashed = &pod;
      }
      if (pod.ready) {
        newest_ready = std::max(newest_ready, pod.created);
        longest_up = std::min(longest_up, pod.last_crash_at);
        continue;
      }
      if (worst == nullptr || gravity(pod) > gravity(*worst)) worst = &pod;
      first_unready = std::min(first_unready, pod.changed);
      last_unready = std::max(last_unready.value_or(pod.changed), pod.changed);
    }
  }

  [[nodiscard]] bool HasFault() const { return worst != nullptr && worst->fault.IsDefinite(); }
};

// Mentions a recent crash too: a looping container runs part of the time, and its page must say why
// even then.
std::string Why(const Object& object, const PodSummary& summary, bool well, Time crashes_since) {
  const Pod* crashed = summary.crashed;
  const bool told = crashed == summary.worst && summary.HasFault();
  const bool recent = crashed != nullptr && !told && crashed->last_crash_at > crashes_since;
  const bool explains = summary.worst != nullptr && (summary.HasFault() || (!well && !recent));
  Fault fault = explains ? summary.worst->fault : Fault();
  if (recent) {
    const Fault& crash = crashed->last_crash;
    fault.text = explains ? fault.text + ". " + crash.text : crash.text;
    fault.command = explains ? fault.command + "; " + crash.command : crash.command;
  }
  return Paragraph(
      {object.complaint.empty() ? "" : "It cannot create Pods: " + object.complaint + ".",
       Describe(fault)});
}

}  // namespace

// Failed once the threshold has passed. Until then degraded, unless that would page sooner.
Health HealthJudge::WhileNoneIsReady(const AgentState& state, Time now, Reports& reports) const {
  if (status_ == Health::kFailed ||
      reports.Reached(none_ready_since_.value_or(now) + state.Threshold(), now)) {
    return Health::kFailed;
  }
  return state.Threshold() < state.max_degraded ? Health::kDegraded : status_;
}

Verdict HealthJudge::Judge(const Object& object, const Pods& pods, const AgentState& state,
                           Time now, Reports& reports) {
  const PodSummary summary(pods);
  const std::optional<Time> newest_before = newest_ready_;
  newest_ready_ = std::max(newest_before.value_or(Time()), summary.newest_ready);
  // With no readiness probe, a container that crashes at its start is ready for a moment each time.
  const Duration steady = std::min(kSteadyAfterRestart, state.Threshold() / 2);
  const bool doubtful = none_ready_since_ && summary.crashed != nullptr &&
                        !reports.Reached(Plus(summary.longest_up, steady), now);
  const int64_t ready = doubtful ? 0 : object.ready;
  if (object.wanted == 0 || ready > 0) {
    none_ready_since_.reset();
  } else if (!none_ready_since_) {
    // At the first look, only the Pods can say how long none has been ready.
    const bool known = !newest_before && summary.newest_ready == Time();
    none_ready_since_ = known ? std::min(summary.last_unready.value_or(now), now) : now;
  }

  // A DaemonSet that surges keeps its old Pod, and has no deadline of its own.
  const bool stuck =
      object.stuck || (object.rolling && ready >= object.wanted &&
                       reports.Reached(Plus(summary.first_unready, state.Threshold()), now));
  Verdict verdict;
  std::string headline = fmt::format("{} of {} replicas are ready{}", ready, object.wanted,
                                     stuck ? ", and its rollout is stuck" : "");
  if (object.wanted == 0) {
    headline = "It wants no replica";
  } else if (ready == 0) {
    verdict.status = WhileNoneIsReady(state, now, reports);
    verdict.none_ready = true;
    const bool failed = verdict.status == Health::kFailed;
    verdict.cannot_boot = failed || summary.HasFault() || !object.complaint.empty();
    if (failed) headline = "No replica has been ready for " + FormatDuration(state.Threshold());
  } else if (stuck || ready < object.wanted) {
    verdict.status = Health::kDegraded;
    verdict.moved_on = !stuck && object.complaint.empty() && newest_ready_ > newest_before &&
                       newest_before && Plus(summary.first_unready, state.max_degraded) > now;
  }
  status_ = verdict.status;
  const bool well = !stuck && ready >= object.wanted;
  verdict.message =
      Paragraph({headline + ".", Why(object, summary, well, now - state.crashloop_window)});
  return verdict;
}

}  // namespace heartwatch::kubernetes
