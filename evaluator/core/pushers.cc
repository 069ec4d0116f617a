// The part of Core that makes reports of pushes. policy/pushes.h has the rules.

#include <fmt/core.h>

#include "evaluator/base/status.h"
#include "evaluator/core/core.h"
#include "evaluator/push/samples.h"

namespace heartwatch {
namespace {

bool StandsForGroups(const Agent* agent) { return agent != nullptr && agent->pushes->all; }

}  // namespace

// An agent that reports by itself must neither hide its groups' silence nor be hidden by them.
std::string Core::JobAgentOf(const push::GroupName& name) const {
  if (name.job.empty()) return "";
  const Agent* named = fleet_.Find(name.job);
  std::string id = name.job;
  if (named != nullptr && named->heard_at && !StandsForGroups(named)) id += ",all";
  const bool same_audience =
      config_->tenants.empty() || config_->TenantsOf(id) == config_->TenantsOf(name.agent);
  return same_audience ? id : "";
}

bool Core::DeservesAgent(const push::Group& group, const Agent& job, Time now) {
  const push::GroupName& name = *group.name;
  if (fleet_.Find(name.agent) != nullptr) return true;
  if (!name.probation) return false;
  const std::optional<Time>& turnover_at = job.pushes->all->turnover_at;
  const Duration probation =
      turnover_at && group.first_at >= *turnover_at ? push::kProbation : *name.probation;
  return now - group.first_at >= probation &&
         fleet_.SettingsFor(name.agent)->kind != Kind::kEphemeral;
}

absl::StatusOr<Core::Pushers> Core::PushersOf(const push::Group& group, Time now) {
  Pushers pushers;
  if (const std::string id = JobAgentOf(*group.name); !id.empty()) {
    const absl::StatusOr<const Agent*> job = fleet_.AddPusher(id, now);
    if (!job.ok()) return job.status();
    pushers.job = *job;
    if (!StandsForGroups(*job)) fleet_.EditPushes(**job).all.Edit();
    if (!DeservesAgent(group, **job, now)) return pushers;
  }
  const absl::StatusOr<const Agent*> own = fleet_.AddPusher(group.name->agent, now);
  // With no room for its own agent, the job's still watches over it.
  if (!own.ok()) return pushers.job != nullptr ? absl::StatusOr<Pushers>(pushers) : own.status();
  pushers.own = *own;
  if (pushers.job != nullptr && (*own)->pushes->job != pushers.job->id)
    fleet_.SetJob(**own, pushers.job->id);
  return pushers;
}

bool Core::ReportPush(const Pushed& pushed, const Pushers& pushers, Time now) {
  incidents_.OnHeard(now);
  const Agent& agent = pushers.own != nullptr ? *pushers.own : *pushers.job;
  const Reasons held = agent.holding;
  const Time due = agent.due;
  Heartbeat beat;
  beat.agent_id = agent.id;
  beat.type = BeatType::kRunFinished;
  beat.relayed = pushed.push.relayed;
  beat.of_groups = pushers.own == nullptr;
  if (!DescribeRun(pushed, agent, beat, now)) return false;

  if (pushers.job != nullptr) RetireReplaced(*pushers.job, agent, now);
  if (beat.of_groups && agent.pushes->all->hosts_page) {
    Pushes& pushes = fleet_.EditPushes(agent);
    pushes.all.Edit().hosts_page = false;
    pushes.reported_at = {};
  }
  const bool in_full = TakePush(pushed, agent, beat, now);
  const bool urgent = agent.holding != held || (agent.settings->schedule && agent.due != due);
  if (pushers.own == nullptr || pushers.job == nullptr) return urgent;

  const Agent& job = *pushers.job;
  const bool was_watching = !job.pushes->all->hosts_page || job.pushes->all->due;
  Pushes& pushes = fleet_.EditPushes(job, /*routine=*/!in_full && !was_watching);
  if (was_watching) pushes.reported_at = {};
  NoteHost(agent, pushes.all.Edit());
  if (agent.pushes->needed_life && HasLasted(agent, *pushes.all)) {
    fleet_.EditPushes(agent).needed_life.reset();
    pushes.all.Edit().turnover_at.reset();
  }
  // A host's failure is its own. Its good run still ends a failure of the job's.
  if (job.work->failures.empty() || !agent.work->failures.empty()) {
    beat = {};
    beat.relayed = pushed.push.relayed;
  }
  beat.agent_id = job.id;
  beat.of_groups = true;
  TakePush(pushed, job, beat, now);
  return urgent;
}

// Returns false for a push that stands for no run. A page for the run that is missed then says why.
bool Core::DescribeRun(const Pushed& pushed, const Agent& agent, Heartbeat& beat, Time now) {
  const auto remark = [&](std::string text) {
    if (agent.pushes->remark != text) fleet_.EditPushes(agent).remark = std::move(text);
    return false;
  };
  if (!pushed.refusal.ok()) {
    beat.run_failed = true;
    beat.Remark("Its push was refused: " + Cause(pushed.refusal));
    // One heartbeat may be lost, as the next comes within seconds.
    return !agent.pushes->streams || remark(beat.message);
  }
  // An imported group may have a last success that none of the agent's own pushes has had.
  const std::optional<LastSuccess> success = push::LastSuccessOf(
      agent.pushes->success_metric.empty() ? *pushed.group.metrics : **pushed.push.metrics);
  if (!IsOfNewSuccess(agent, success)) {
    return now - agent.SilentSince() >= kOneRun &&
           remark(fmt::format("It has pushed since its last success, but {} has not moved.",
                              agent.pushes->success_metric));
  }
  if (success) {
    if (success->at != Time()) beat.last_success = success->at;
    if (agent.pushes->success_metric != success->metric)
      fleet_.EditPushes(agent).success_metric = success->metric;
  }
  beat.values = push::ValuesOf(*pushed.group.metrics, agent.settings->expect_values);
  return true;
}

// Returns whether it took the report in full.
bool Core::TakePush(const Pushed& pushed, const Agent& agent, const Heartbeat& beat, Time now) {
  if (agent.pushes->remark.empty() && AddsNothing(agent, beat, now)) {
    fleet_.NoteSignOfLife(beat, batch_, now);
    return false;
  }
  const push::Group& group = pushed.group;
  Pushes& pushes = fleet_.EditPushes(agent);
  if (pushes.labels.empty()) {
    pushes.labels = AsAgentLabels(beat.of_groups ? group.name->job_labels : group.name->labels);
    pushes.first_at = group.first_at;
  }
  pushes.remark.clear();
  pushes.quick_runs = now - agent.SilentSince() < kOneRun ? pushes.quick_runs + 1 : 1;
  pushes.reported_at = now;
  NoteUnswept(pushes, pushed.silence);
  NoteStream(agent, pushes, group.steady_since, gaps_, now);
  Take(beat, now).IgnoreError();  // Only a new agent is ever refused.
  return true;
}

void Core::HandToJob(const Agent& job, Time now) {
  AllGroups& all = fleet_.EditPushes(job).all.Edit();
  all.turnover_at = all.turnover_at.value_or(now);
  all.hosts_page = false;
  fleet_.Retime(job, now);
}

// A job's only group is paged by name. If another then comes in its place, it was one run's.
void Core::RetireReplaced(const Agent& job, const Agent& newcomer, Time now) {
  const AllGroups& all = *job.pushes->all;
  const Agent* last = all.last_host == newcomer.id ? nullptr : fleet_.Find(all.last_host);
  if (last == nullptr || !last->holding.Has(Reason::kHeartbeatStale) || HasLasted(*last, all))
    return;
  Retire(*last, "as its group was that of one run", now);
  HandToJob(job, now);
}

// Returns whether any timer has been set anew. Until a job's groups have been seen to
// come back, a silent one gets a second period in which the others can show that.
bool Core::ExcuseHost(const Agent& host, Time now) {
  if (host.pushes->job.empty() || host.holding.Has(Reason::kHeartbeatStale)) return false;
  const Agent* job = fleet_.Find(host.pushes->job);
  if (!StandsForGroups(job) ||
      !Judge(host, clock_, fleet_.GapsOf(host), now).holding.Has(Reason::kHeartbeatStale)) {
    return false;
  }
  const AllGroups& all = *job->pushes->all;
  const bool alone = fleet_.DependentsOf(job->id) == 1;
  if (HasLasted(host, all)) {
    if (host.pushes->needed_life) fleet_.EditPushes(*job).all.Edit().turnover_at.reset();
    const std::optional<Time> lost_at = AllHostsLostAt(host, *job, now);
    if (!lost_at || alone || IsSilenced(host, now)) return false;
    AllGroups& lost = fleet_.EditPushes(*job).all.Edit();
    lost.due = host.due;
    lost.grace = *lost_at - std::max(host.due, job->SilentSince());
    fleet_.Retime(*job, now);
    return true;
  }
  if (alone && !all.turnover_at) return false;
  if (host.pushes->needed_life) {
    Retire(host, "as its group was that of one run", now);
  } else {
    fleet_.EditPushes(host).needed_life = NeededLife(host);
    fleet_.TimeAfresh(host, now);
  }
  HandToJob(*job, now);
  return true;
}

void Core::UnwatchGroup(const push::GroupName& name, std::optional<Time> heard_at,
                        const std::string& by, Time now) {
  const Agent* own = fleet_.Find(name.agent);
  const Agent* job = fleet_.Find(JobAgentOf(name));
  const bool has_own = own != nullptr && own->pushes && !StandsForGroups(own);
  if (has_own) Unwatch(*own, by, now);
  if (!StandsForGroups(job)) return;
  const bool was_last = job->pushes->all->hosts_page ? has_own && fleet_.DependentsOf(job->id) == 0
                                                     : heard_at >= job->SilentSince();
  if (!was_last) return;
  fleet_.EditPushes(*job).all.Edit().hosts_page = false;
  Unwatch(*job, by, now);
}

void Core::Unwatch(const Agent& agent, const std::string& by, Time now) {
  if (OutlastsDelete(agent, fleet_.EditPushes(agent), now)) return fleet_.Retime(agent, now);
  if (!agent.settings->IsDeclared()) return Retire(agent, "as its group was deleted", now, by);
  if (!agent.IsPaused()) Pause(agent.id, /*manual_resume=*/false, by, now).IgnoreError();
}

}  // namespace heartwatch
