// Reporters for adopted agents, which send their own heartbeats. The watcher never reports such an
// agent as well: that would hide a process which is ready, but has hung.

#include "exporter/kubernetes/faults.h"
#include "exporter/kubernetes/health.h"
#include "exporter/kubernetes/jobs.h"
#include "exporter/kubernetes/plan.h"
#include "exporter/kubernetes/reporter.h"

namespace heartwatch::kubernetes {
namespace {

std::string InstanceFor(const std::string& key) { return Abridged(key, kMaxInstanceBytes); }

// While the workload cannot boot, it is reported as an instance of the agent. Those reports put off
// the agent's own deadline, so the only page is the one that says why.
class AdoptedWorkload : public Reporter {
 public:
  explicit AdoptedWorkload(const AgentState::Instance* before)
      : judge_(before != nullptr ? before->status : Health::kHealthy),
        speaking_(before != nullptr) {}

  Reports Report(const Object& object, const Cluster& cluster, const AgentState& state,
                 Time now) override {
    Reports reports;
    const Verdict verdict =
        judge_.Judge(object, cluster.PodsOf(object.PodOwner()), state, now, reports);
    if (verdict.cannot_boot || (speaking_ && verdict.none_ready)) {
      // An agent's first instance replaces its health, so keep that, or this could read as a
      // recovery.
      if (!std::exchange(speaking_, true)) inherited_ = state.status;
      // Reported as busy, or the watcher's death would look like this agent's recovery.
      reports.packets.push_back({{"instance", InstanceFor(object.Key())},
                                 {"status", Name(std::max(verdict.status, inherited_))},
                                 {"message", verdict.message},
                                 {"busy", true}});
      reports.Reached(now + PaceFor(state.interval), now);
    } else if (std::exchange(speaking_, false)) {
      reports.packets.push_back(Withdrawal(object.Key()));
    }
    return reports;
  }

 private:
  HealthJudge judge_;
  bool speaking_;
  Health inherited_ = Health::kHealthy;
};

// The job's own schedule pages for a run that never starts or never ends. This only adds the
// reason. It uses `stopped`, which for an always-on agent is neither a sign of life nor a verdict.
class AdoptedCronJob : public Reporter {
 public:
  explicit AdoptedCronJob(std::string said) : said_(std::move(said)) {}

  Reports Report(const Object& object, const Cluster& cluster, const AgentState& state,
                 Time /*now*/) override {
    const Jobs& jobs = cluster.JobsOf(object.Key());
    if (jobs.empty() || state.kind != Kind::kAlwaysOn) return {};
    const Job& job = std::ranges::max_element(jobs, {}, [](const auto& entry) {
                       return entry.second.created;
                     })->second;
    const Fault fault = FaultOf(job, cluster.PodsOf(job.key), object.space);
    std::string why = job.failure.empty() ? "" : DescribeEnd(job, fault);
    if (!job.finished && fault.IsDefinite()) why = Describe(fault);
    if (std::exchange(said_, why) == why || why.empty()) return {};
    Reports reports;
    reports.packets.push_back({{"type", Name(BeatType::kStopped)}, {"message", why}});
    return reports;
  }

 private:
  std::string said_;
};

}  // namespace

std::unique_ptr<Reporter> NewAdoptedReporter(const Object& object, const AgentState& state) {
  if (object.resource == Resource::kCronJob) {
    return std::make_unique<AdoptedCronJob>(state.message);
  }
  const auto before = state.instances.find(InstanceFor(object.Key()));
  return std::make_unique<AdoptedWorkload>(before == state.instances.end() ? nullptr
                                                                           : &before->second);
}

Json Withdrawal(const std::string& key) {
  return {{"type", Name(BeatType::kStopped)},
          {"instance", InstanceFor(key)},
          {"status", Name(Health::kHealthy)}};
}

}  // namespace heartwatch::kubernetes
