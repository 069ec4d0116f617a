#include "exporter/metrics/agent_sample.h"

#include "evaluator/policy/instances.h"
#include "evaluator/policy/processes.h"

namespace heartwatch {
namespace {

double Value(Time time) { return time == kNever ? kNoValue : UnixSeconds(time); }
double Value(Duration duration) { return Seconds(duration); }
double Value(int64_t count) { return static_cast<double>(count); }

template <class Type>
double Value(const std::optional<Type>& value) {
  return value ? Value(*value) : kNoValue;
}

// Under `honor_labels`, a `job` or an `instance` would replace that of heartwatch itself.
Labels PushedLabels(const Agent& agent) {
  Labels labels;
  for (const auto& [name, value] : agent.pushes->labels) {
    std::string shown = name == "job" || name == "instance" ? "exported_" + name : name;
    if (!agent.settings->labels.contains(shown)) labels.emplace(std::move(shown), value);
  }
  return labels;
}

Sparse<AgentSample::Activity> ActivityOf(const Agent& agent) {
  using Activity = AgentSample::Activity;
  Sparse<Activity> activity;
  if (agent.pushes) {
    activity.Edit().pushed_labels = Sparse(PushedLabels(agent));
  } else if (!agent.work->values.empty()) {  // Pushed values are in the scrape already.
    activity.Edit().values = Sparse(agent.work->values);
  }
  if (agent.work->run_duration) activity.Edit().run_duration = Value(agent.work->run_duration);
  activity.Set(&Activity::restarts_total, Value(agent.replicas->restarts_total));
  return activity;
}

const Settings* KeepSettings(const Agent& agent, AgentSample::Shared& shared) {
  if (shared.settings.empty() || shared.settings.back() != agent.settings)
    shared.settings.push_back(agent.settings);
  return agent.settings.get();
}

}  // namespace

AgentSample::AgentSample(const Agent& agent, const Core& core, Time now, Shared& shared)
    : id(agent.id),
      version(*shared.versions.insert(agent.version).first),
      settings(KeepSettings(agent, shared)),
      activity(ActivityOf(agent)),
      age(Value(now - agent.LastHeard())),
      deadline(Value(core.clock().ToWall(agent.deadline))),
      heard_at(Value(core.clock().ToWall(agent.heard_at))),
      last_success(Value(agent.last_success)),
      consecutive_failures(Value(agent.consecutive_failures)),
      restarts_in_window(static_cast<uint16_t>(RestartsInWindow(agent, now))),
      instances(static_cast<uint16_t>(NamedInstances(agent))),
      reason(agent.holding.First()),
      bucket(BucketOf(agent, now)),
      state(StateOf(agent, now)),
      status(agent.status),
      suppressed(agent.IsDown() &&
                 (core.HoldOf(agent, now) || agent.settings->escalation == NoEscalation())),
      drifted(agent.HasDrifted()) {}

}  // namespace heartwatch
