#include "exporter/api/agent_view.h"

#include "evaluator/base/json_writer.h"
#include "evaluator/incidents/evidence.h"
#include "evaluator/notify/complaint.h"
#include "evaluator/notify/message.h"
#include "evaluator/policy/processes.h"
#include "evaluator/policy/pushes.h"
#include "exporter/api/schedule_view.h"

namespace heartwatch {
namespace {

template <class Get>
AgentView::Member Shown(std::string_view name, Get /*get*/) {
  return {name, [](std::string& json, const AgentView& view) { AppendValue(json, Get()(view)); }};
}

template <class Value>
std::optional<Value> If(bool known, Value value) {
  return known ? std::optional(value) : std::nullopt;
}

}  // namespace

AgentView::AgentView(const Agent& agent, const Caller& caller, const Core& core, Time now)
    : agent_(agent),
      clock_(core.clock()),
      now_(now),
      parents_(agent.settings->depends_on),
      hold_(core.HoldOf(agent, now)),
      behind_(agent.id == kSelfId ? 0 : core.fleet().DependentsOf(agent.id, caller.reader())),
      tenants_(agent.settings->tenants),
      silenced_(core.IsSilenced(agent, now)) {
  std::erase(parents_, agent.id);
  if (const Incident* incident = core.incidents().OfAgent(agent.id)) {
    since_ = DownSince(*incident, clock_);
    if (agent.IsDown()) incident_.emplace(*incident, core, now);
    flapping_ = incident->IsFlapping();
  }
  if (agent.IsDown()) evidence_ = GatherEvidence(agent, *agent.holding.First(), core.fleet(), now);
}

void AgentView::HideFrom(const Caller& caller, const Config& config) {
  const auto hidden = [&](const std::string& id) { return !caller.Sees(config.TenantsOf(id)); };
  controlled_ = caller.MayManage(*agent_.settings);
  may_respond_ = caller.May(Role::kResponder, tenants_);
  if (caller.SeesAll()) return;
  std::erase_if(tenants_, [&](const std::string& tenant) { return !caller.Sees({tenant}); });
  if (incident_) incident_->HideFrom(caller, config);
  std::erase_if(parents_, hidden);
  if (hold_ && !hold_->cause.empty() && hidden(hold_->cause)) hold_->cause = kUnnamedCause;
}

std::vector<Time> AgentView::RecentStarts() const {
  const std::span processes(agent_.replicas->processes);
  std::vector<Time> starts;
  for (const Process& process : processes.last(std::min(processes.size(), kRecentStarts))) {
    if (process.started != Time()) starts.push_back(clock_.ToWall(process.started));
  }
  return starts;
}

std::vector<Json> AgentView::InstancesJson() const {
  std::vector<Json> instances;
  for (const Instance& instance : agent_.replicas->instances) {
    if (instance.name.empty()) continue;
    instances.push_back({{"instance", instance.name},
                         {"lastHeartbeatAt", FormatTime(clock_.ToWall(instance.heard))},
                         {"late", now_ >= instance.due && !agent_.IsPaused()},
                         {"reportedStatus", Name(instance.status)},
                         {"consecutiveFailures", OrNull(instance.consecutive_failures)},
                         {"restartsInWindow", RestartsInWindow(agent_, now_, instance.name)},
                         {"version", OrNull(instance.version)},
                         {"message", OrNull(instance.symptoms->message)}});
  }
  return instances;
}

Json AgentView::HoldJson() const {
  if (!hold_) return {};
  return {{"by", Name(hold_->by)}, {"until", OrNull(UnlessNever(clock_.ToWall(hold_->until)))}};
}

Json AgentView::AlertJson() const {
  if (!incident_) return {};
  Json alert{{"reason", Name(evidence_.reason)},
             {"since", FormatTime(since_)},
             {"acknowledged", incident_->acknowledged()},
             {"silenced", hold_ && hold_->Silences()},
             {"cause", hold_ ? OrNull(hold_->cause) : Json()},
             {"hold", HoldJson()},
             {"summary", Complaint(evidence_, *agent_.settings, Markup(Dialect::kPlain))}};
  incident_->AddTo(alert);
  return alert;
}

std::span<const AgentView::Member> AgentView::Members() {
  using View = const AgentView&;
  static const std::array kMembers{
      Shown("agentId", [](View v) { return std::string_view(v.agent_.id); }),
      Shown("kind", [](View v) { return Name(v.agent_.settings->kind); }),
      Shown("state", [](View v) { return Name(StateOf(v.agent_, v.now_)); }),
      Shown("declared", [](View v) { return v.agent_.settings->IsDeclared(); }),
      Shown("declaredBy",
            [](View v) {
              return If(v.agent_.settings->declared_by != Source::kBuiltIn,
                        Name(v.agent_.settings->declared_by));
            }),
      Shown("awaitingFirstReport", [](View v) { return v.agent_.AwaitsFirstReport(); }),
      Shown("name", [](View v) { return UnlessEmpty(v.agent_.settings->name); }),
      Shown("tags", [](View v) { return SplitWords(v.agent_.settings->tags); }),
      Shown("description", [](View v) { return UnlessEmpty(v.agent_.settings->description); }),
      Shown("condition", [](View v) { return Name(ConditionOf(v.agent_, v.now_)); }),
      Shown("job", [](View v) { return v.agent_.IsJob(); }),
      Member{"schedule",
             [](std::string& json, View v) { AppendSchedule(json, v.agent_, v.clock_, v.now_); }},
      Shown("tenants", [](View v) { return std::span(v.tenants_); }),
      Shown("mayControl", [](View v) { return v.controlled_; }),
      Shown("mayRespond", [](View v) { return v.may_respond_; }),
      Shown("lastHeartbeatAt", [](View v) { return v.clock_.ToWall(v.agent_.heard_at); }),
      Shown("heartbeatAgeSeconds", [](View v) { return v.now_ - v.agent_.LastHeard(); }),
      Shown("heartbeatStatus", [](View v) { return Name(BucketOf(v.agent_, v.now_)); }),
      Shown("dueAt", [](View v) { return UnlessNever(v.clock_.ToWall(v.agent_.due)); }),
      Shown("deadlineAt", [](View v) { return UnlessNever(v.clock_.ToWall(v.agent_.deadline)); }),
      Shown("restartsInWindow", [](View v) { return RestartsInWindow(v.agent_, v.now_); }),
      Shown("recentStartsAt", [](View v) { return v.RecentStarts(); }),
      Shown("instances", [](View v) { return v.InstancesJson(); }),
      Shown("minInstances", [](View v) { return v.agent_.settings->min_instances; }),
      Shown("dependsOn", [](View v) { return std::span(v.parents_); }),
      Shown("dependents", [](View v) { return v.behind_; }),
      Shown("reportedStatus",
            [](View v) { return If(v.agent_.heard_at.has_value(), Name(v.agent_.status)); }),
      Shown("consecutiveFailures", [](View v) { return v.agent_.consecutive_failures; }),
      Shown("lastSuccessAt", [](View v) { return v.agent_.last_success; }),
      Shown("version", [](View v) { return UnlessEmpty(v.agent_.version); }),
      Shown("versionDrift", [](View v) { return v.agent_.HasDrifted(); }),
      Shown("message", [](View v) { return UnlessEmpty(v.agent_.symptoms->message); }),
      Shown("busy", [](View v) { return v.agent_.busy; }),
      Shown("snoozedUntil",
            [](View v) { return v.clock_.ToWall(v.agent_.interruptions->snoozed_until); }),
      Shown("pausedAt", [](View v) { return v.clock_.ToWall(v.agent_.interruptions->paused_at); }),
      Shown("manualResume", [](View v) { return v.agent_.interruptions->manual_resume; }),
      Shown("openRuns", [](View v) { return v.agent_.work->runs.size(); }),
      Shown("maxRuntimeSeconds", [](View v) { return v.agent_.MaxRuntime(); }),
      Shown("failedRuns", [](View v) { return v.agent_.work->FailedInARow(); }),
      Shown("lastExitCode", [](View v) { return v.agent_.work->exit_code; }),
      Shown("lastRunSeconds", [](View v) { return v.agent_.work->run_duration; }),
      Shown("values", [](View v) { return v.agent_.work->values; }),
      Shown("labels", [](View v) { return LabelsOf(v.agent_); }),
      Shown("runbookUrl",
            [](View v) { return OrNull(RunbookUrl(*v.agent_.settings, v.agent_.id)); }),
      Shown("silenced", [](View v) { return v.silenced_; }),
      Shown("flapping", [](View v) { return v.flapping_; }),
      Shown("alert", [](View v) { return v.AlertJson(); }),
  };
  return kMembers;
}

void AgentView::AppendTo(std::string& json, std::span<const Member> members) const {
  json += '{';
  for (const auto& [name, append] : members) {
    AppendName(json, name);
    append(json, *this);
  }
  json += '}';
}

Json AgentView::ToJson() const {
  std::string json;
  AppendTo(json, Members());
  return Json::parse(json);
}

}  // namespace heartwatch
