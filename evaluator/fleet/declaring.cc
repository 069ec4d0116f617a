// The part of Fleet that gives agents their settings.

#include "evaluator/fleet/fleet.h"
#include "evaluator/policy/settle.h"
#include "evaluator/policy/severity.h"

namespace heartwatch {

// Every declaration comes first, as an agent's ancestors can depend on any of them.
void Fleet::UseConfig(const std::shared_ptr<const Config>& config) {
  resolver_ = Resolver(config);
  for (const Record& record : records_) {
    if (record.agent && record.agent->declaration) {
      resolver_.Declare(record.agent->id, record.agent->declaration);
    }
  }
}

std::vector<std::string> Fleet::Configure(const std::shared_ptr<const Config>& config, Time now) {
  const bool changed = config.get() != &resolver_.config();
  if (changed) UseConfig(config);
  ForgetExpired(now);
  for (const auto& [id, layer] : config->declared) SlotFor(id, now);
  std::vector<std::string> dropped;
  for (Slot slot = 0; slot < records_.size(); ++slot) {
    if (!records_[slot].agent) continue;
    Agent& agent = *records_[slot].agent;
    const bool was_due = now >= agent.due;
    if (changed) Resolve(agent);
    if (agent.in_file && !agent.settings->IsDeclared()) {
      dropped.push_back(agent.id);
      continue;
    }
    if (agent.in_file != agent.settings->IsInFile()) MarkChanged(slot);
    agent.in_file = agent.settings->IsInFile();
    Refit(slot, now);
    if (changed ? agent.settings->schedule && !was_due && now >= agent.due
                : IsDueByNewSettings(agent, gaps_)) {
      TimeAfresh(slot, now);
    }
  }
  absl::erase_if(dependents_, [](const auto& entry) { return entry.second == 0; });
  return dropped;
}

std::vector<const Agent*> Fleet::Declare(const std::string& id, DeclarationPtr declaration,
                                         Time now) {
  const std::vector<std::string> parents = resolver_.Declare(id, declaration);
  const Slot slot = SlotFor(id, now);
  Agent& agent = *records_[slot].agent;
  const bool was_due = now >= agent.due;
  directory_.Remove(agent);
  agent.declaration = std::move(declaration);
  Resolve(agent);
  Refit(slot, now);
  if (!was_due && now >= agent.due) TimeAfresh(slot, now);
  MarkChanged(slot);
  std::vector<const Agent*> changed = ResolveBehind(parents);
  changed.push_back(&agent);
  return changed;
}

std::vector<const Agent*> Fleet::ResolveBehind(const std::vector<std::string>& parents) {
  std::vector<const Agent*> behind;
  if (parents.empty()) return behind;
  const auto has_changed = [&](const std::string& id) {
    return std::ranges::binary_search(parents, id);
  };
  for (const Record& record : records_) {
    if (!record.agent || std::ranges::none_of(record.agent->settings->depends_on, has_changed)) {
      continue;
    }
    Resolve(*record.agent);
    behind.push_back(record.agent.get());
  }
  return behind;
}

void Fleet::Resolve(Agent& agent) {
  CountDependent(agent, -1);
  directory_.Remove(agent);
  agent.settings = resolver_.SettingsFor(agent.id, agent.job);
  directory_.Add(agent);
  CountDependent(agent, 1);
}

void Fleet::Refit(Slot slot, Time now) {
  Agent& agent = *records_[slot].agent;
  if (!agent.settings->include_output && !agent.work->output.empty()) {
    std::string().swap(agent.work.Edit().output);
    MarkChanged(slot);
  }
  // At a start it has no timer yet, so time may have ended a reason as well as the settings.
  const Time timer = records_[slot].timer;
  const bool lapsed = agent.holding.HasAny(kEndedByTime) && (timer <= now || timer == kNever);
  Review(slot, now);
  records_[slot].refitted = records_[slot].timer <= now && !lapsed;
}

// It has missed no run by a schedule that it did not have.
void Fleet::TimeAfresh(Slot slot, Time now) {
  records_[slot].agent->resumed_at = now;
  MarkChanged(slot);
  Review(slot, now);
}

}  // namespace heartwatch
