#include "exporter/api/agent_view.h"

#include "evaluator/base/json.h"
#include "evaluator/incidents/evidence.h"
#include "evaluator/notify/complaint.h"
#include "evaluator/notify/message.h"
#include "evaluator/policy/processes.h"
#include "evaluator/policy/pushes.h"
#include "exporter/api/schedule_view.h"

namespace heartwatch {
namespace {

Json UnlessNever(Time time) { return time == kNever ? Json() : Json(FormatTime(time)); }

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

Json AgentView::InstanceJson(const Instance& instance) const {
  return {{"instance", instance.name},
          {"lastHeartbeatAt", FormatTime(clock_.ToWall(instance.heard))},
          {"late", now_ >= instance.due && !agent_.paused_at},
          {"reportedStatus", Name(instance.status)},
          {"consecutiveFailures", OrNull(instance.consecutive_failures)},
          {"restartsInWindow", RestartsInWindow(agent_, now_, instance.name)},
          {"version", OrNull(instance.version)},
          {"message", OrNull(instance.message)}};
}

Json AgentView::HoldJson() const {
  if (!hold_) return {};
  return {{"by", Name(hold_->by)}, {"until", UnlessNever(clock_.ToWall(hold_->until))}};
}

Json AgentView::ToJson() const {
  const Settings& settings = *agent_.settings;
  Json json = NewObject(60);
  json["agentId"] = agent_.id;
  json["kind"] = Name(settings.kind);
  json["state"] = Name(StateOf(agent_, now_));
  json["declared"] = settings.IsDeclared();
  json["declaredBy"] =
      settings.declared_by == Source::kBuiltIn ? Json() : Json(Name(settings.declared_by));
  json["awaitingFirstReport"] = agent_.AwaitsFirstReport();
  json["name"] = OrNull(settings.name);
  json["tags"] = SplitWords(settings.tags);
  json["description"] = OrNull(settings.description);
  json["condition"] = Name(ConditionOf(agent_, now_));
  json["job"] = agent_.IsJob();
  json["schedule"] = ScheduleJson(agent_, clock_, now_);
  json["tenants"] = tenants_;
  json["mayControl"] = controlled_;
  json["mayRespond"] = may_respond_;
  json["lastHeartbeatAt"] = OrNull(clock_.ToWall(agent_.heard_at));
  json["heartbeatAgeSeconds"] = Seconds(now_ - agent_.LastHeard());
  json["heartbeatStatus"] = Name(BucketOf(agent_, now_));
  json["dueAt"] = UnlessNever(clock_.ToWall(agent_.due));
  json["deadlineAt"] = UnlessNever(clock_.ToWall(agent_.deadline));
  json["restartsInWindow"] = RestartsInWindow(agent_, now_);
  Json& starts = json["recentStartsAt"] = Json::array();
  for (const Process& process :
       std::span(agent_.replicas->processes)
           .last(std::min(agent_.replicas->processes.size(), kRecentStarts))) {
    if (process.started != Time()) starts.push_back(FormatTime(clock_.ToWall(process.started)));
  }
  Json& instances = json["instances"] = Json::array();
  for (const Instance& instance : agent_.replicas->instances) {
    if (!instance.name.empty()) instances.push_back(InstanceJson(instance));
  }
  json["minInstances"] = settings.min_instances;
  json["dependsOn"] = parents_;
  json["dependents"] = behind_;
  json["reportedStatus"] = agent_.heard_at ? Json(Name(agent_.status)) : Json();
  json["consecutiveFailures"] = OrNull(agent_.consecutive_failures);
  json["lastSuccessAt"] = OrNull(agent_.last_success);
  json["version"] = OrNull(agent_.version);
  json["versionDrift"] = agent_.HasDrifted();
  json["message"] = OrNull(agent_.message);
  json["busy"] = agent_.busy;
  json["snoozedUntil"] = OrNull(clock_.ToWall(agent_.snoozed_until));
  json["pausedAt"] = OrNull(clock_.ToWall(agent_.paused_at));
  json["manualResume"] = agent_.manual_resume;
  json["openRuns"] = agent_.work->runs.size();
  json["maxRuntimeSeconds"] = Seconds(agent_.MaxRuntime());
  json["failedRuns"] = agent_.work->FailedInARow();
  json["lastExitCode"] = OrNull(agent_.work->exit_code);
  json["lastRunSeconds"] =
      agent_.work->run_duration ? Json(Seconds(*agent_.work->run_duration)) : Json();
  json["values"] = agent_.work->values;
  json["labels"] = LabelsOf(agent_);
  json["runbookUrl"] = OrNull(RunbookUrl(settings, agent_.id));
  json["silenced"] = silenced_;
  json["flapping"] = flapping_;
  Json& alert = json["alert"];
  if (incident_) {
    alert = {{"reason", Name(evidence_.reason)},
             {"since", FormatTime(since_)},
             {"acknowledged", incident_->acknowledged()},
             {"silenced", hold_ && hold_->Silences()},
             {"cause", hold_ ? OrNull(hold_->cause) : Json()},
             {"hold", HoldJson()},
             {"summary", Complaint(evidence_, settings, Markup(Dialect::kPlain))}};
    incident_->AddTo(alert);
  }
  return json;
}

}  // namespace heartwatch
