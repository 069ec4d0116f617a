#include "evaluator/policy/instances.h"

#include <algorithm>
#include <tuple>

#include "evaluator/policy/outages.h"
#include "evaluator/policy/schedule.h"
#include "evaluator/policy/verdict.h"

namespace heartwatch {
namespace {

// A sort key, where greater is worse. Of two degraded instances, the longer degraded is worse.
auto Illness(const Instance& instance) {
  const bool degraded = instance.status == Health::kDegraded;
  return std::tuple(instance.status, degraded ? Time() - instance.symptoms->degraded_since : 0s,
                    instance.consecutive_failures, !instance.symptoms->message.empty());
}

// Updates the agent after instances have left. `last_heard` is when the last of them was heard.
void AfterLeaving(Agent& agent, Time last_heard) {
  if (!agent.replicas->short_since && NamedInstances(agent) < agent.settings->min_instances) {
    agent.replicas.Edit().short_since = last_heard;
  }
  // Losing its last instance clears an agent's bad health only if the agent may idle.
  if (agent.replicas->instances.empty() && agent.settings->MayIdle()) {
    agent.status = Health::kHealthy;
    agent.consecutive_failures.reset();
  }
  RollUpInstances(agent);
}

}  // namespace

Instance& InstanceNamed(Agent& agent, const std::string& name) {
  std::vector<Instance>& instances = agent.replicas.Edit().instances;
  const auto place = [&] { return std::ranges::lower_bound(instances, name, {}, &Instance::name); };
  if (const auto known = place(); known != instances.end() && known->name == name) return *known;
  if (instances.size() == kMaxInstances) {
    instances.erase(std::ranges::min_element(instances, {}, [](const Instance& instance) {
      return std::pair(instance.status, instance.heard);
    }));
  }
  Instance& added = *instances.emplace(place());
  added.name = name;
  return added;
}

void RetireInstance(Agent& agent, const std::string& name, Time at) {
  std::erase_if(agent.replicas.Edit().instances,
                [&](const Instance& instance) { return instance.name == name; });
  AfterLeaving(agent, at);
}

void RollUpInstances(Agent& agent) {
  if (agent.replicas->instances.empty()) return;
  const Instance& worst = *InstanceBehind(agent, Reason::kFailed);
  agent.status = worst.status;
  agent.symptoms = worst.symptoms;
  agent.consecutive_failures =
      InstanceBehind(agent, Reason::kConsecutiveFailures)->consecutive_failures;
  agent.busy = std::ranges::any_of(agent.replicas->instances, &Instance::busy);
}

// If all instances are silent, they are forgotten together, at the agent's deadline. One by one, an
// outage would first look like a shortfall, and the loss of a failed instance like a recovery.
TimedUpdate ForgetInstances(Agent& agent, const Gaps& gaps, Time now) {
  TimedUpdate update;
  const Settings& settings = *agent.settings;
  if (agent.replicas->instances.empty() && settings.min_instances == 1 &&
      !agent.replicas->short_since)
    return update;

  Replicas& replicas = agent.replicas.Edit();
  const Time all_gone = AllReplicasGoneAt(agent, gaps, now);
  // Nor may one lost heartbeat just before an outage drop a failed instance, and fake a recovery.
  const Duration doubt = agent.IsDown() ? settings.Interval() : 0s;
  std::optional<Time> last_lost;
  std::erase_if(replicas.instances, [&](const Instance& instance) {
    const Time gone =
        agent.heard_at > Plus(instance.due, doubt)
            ? ReplicaDeadline({instance.heard, Plus(instance.due, agent.Grace())}, agent, gaps)
            : all_gone;
    if (now < gone) {
      update.next = std::min(update.next, gone);
      return false;
    }
    last_lost = std::max(last_lost.value_or(instance.heard), instance.heard);
    return true;
  });
  if (last_lost) AfterLeaving(agent, *last_lost);

  const bool short_of_them =
      settings.min_instances > 1 && NamedInstances(agent) < settings.min_instances;
  update.changed = last_lost || short_of_them != replicas.short_since.has_value();
  replicas.short_since =
      short_of_them ? std::optional(replicas.short_since.value_or(now)) : std::nullopt;
  return update;
}

int64_t NamedInstances(const Agent& agent) {
  const bool unnamed =
      !agent.replicas->instances.empty() && agent.replicas->instances.front().name.empty();
  return std::ssize(agent.replicas->instances) - (unnamed ? 1 : 0);
}

const Instance* InstanceBehind(const Agent& agent, Reason reason) {
  if (agent.replicas->instances.empty()) return nullptr;
  return reason == Reason::kConsecutiveFailures
             ? &*std::ranges::max_element(agent.replicas->instances, {},
                                          &Instance::consecutive_failures)
             : &*std::ranges::max_element(agent.replicas->instances, {}, Illness);
}

}  // namespace heartwatch
