// The part of Fleet that gives agents their settings.

#include "evaluator/fleet/fleet.h"
#include "evaluator/policy/footprint.h"
#include "evaluator/policy/settle.h"
#include "evaluator/policy/severity.h"

namespace heartwatch {

// Every declaration comes first, as an agent's ancestors can depend on any of them.
void Fleet::UseConfig(const std::shared_ptr<const Config>& config) {
  resolver_ = Resolver(config, &calendars_);
  relay_gaps_.set_startup_grace(config->startup_grace);
  for (const Record& record : records_) {
    if (!record.agent) continue;
    if (record.agent->declaration) resolver_.Declare(record.agent->id, record.agent->declaration);
    if (record.agent->pushes) resolver_.SetJob(record.agent->id, record.agent->pushes->job);
  }
}

std::vector<std::string> Fleet::Configure(const std::shared_ptr<const Config>& config, Time now) {
  const bool changed = config.get() != &resolver_.config();
  if (changed) UseConfig(config);
  ForgetExpired(now);
  if (!partial_) {
    for (const auto& [id, layer] : config->declared) SlotFor(id, now);
  }
  std::vector<std::string> dropped;
  for (Slot slot = 0; slot < records_.size(); ++slot) {
    if (!records_[slot].agent) continue;
    Agent& agent = *records_[slot].agent;
    const bool was_due = now >= agent.due;
    const bool had_days_off = agent.settings->calendar_edition != 0;
    if (changed || had_days_off) Resolve(slot);
    if (agent.in_file && !agent.settings->IsDeclared()) {
      dropped.push_back(agent.id);
      continue;
    }
    if (agent.in_file != agent.settings->IsInFile()) MarkChanged(slot);
    agent.in_file = agent.settings->IsInFile();
    Refit(slot, now);
    if (changed ? (agent.settings->schedule || had_days_off) && !was_due && now >= agent.due
                : IsDueByNewSettings(agent, gaps_)) {
      TimeAfresh(slot, now);
    }
  }
  return dropped;
}

absl::Status Fleet::Admit(const std::string& id, const Declaration& declaration) {
  const Config& config = resolver_.config();
  const Agent* agent = Find(id);
  if (agent == nullptr) return AdmitNew(id);
  const bool grows =
      !agent->declaration || FootprintOf(declaration) > FootprintOf(*agent->declaration);
  return grows ? shares_.CheckMemory(agent->settings->tenants, config) : absl::OkStatus();
}

const Agent& Fleet::Declare(const std::string& id, DeclarationPtr declaration, Time now) {
  Redeclare(id, declaration);
  const Slot slot = SlotFor(id, now);
  Agent& agent = *records_[slot].agent;
  directory_.Remove(agent);
  agent.declaration = std::move(declaration);
  Resolve(slot);
  RefitOrTimeAfresh(slot, now);
  MarkChanged(slot);
  return agent;
}

void Fleet::Redeclare(const std::string& id, const DeclarationPtr& declaration) {
  if (resolver_.Declare(id, declaration) && dependents_.IsParent(id)) BeginRefresh();
}

Fleet::Refreshed Fleet::RefreshNext(Time now) {
  constexpr size_t kSlotsPerStep = 1000;
  for (size_t step = 0; step < kSlotsPerStep && slots_to_check_ > 0; ++step) {
    --slots_to_check_;
    const auto slot = static_cast<Slot>(next_to_check_);
    next_to_check_ = (next_to_check_ == 0 ? records_.size() : next_to_check_) - 1;
    const Agent* agent = records_[slot].agent.get();
    if (agent == nullptr) continue;
    const bool has_parents = !agent->settings->depends_on.empty();
    const bool moved =
        has_parents && resolver_.AncestorsOf(agent->id) != agent->settings->ancestors;
    const bool outdated = resolver_.AreOutdated(*agent->settings);
    if (moved || outdated) Resolve(slot);
    const bool retimed = Replan(slot, now) || outdated;
    if (retimed) RefitOrTimeAfresh(slot, now);
    if (has_parents || retimed) return {moved || outdated ? agent : nullptr, moved};
  }
  return {};
}

void Fleet::Resolve(Slot slot) {
  Agent& agent = *records_[slot].agent;
  Delist(slot);
  agent.settings = resolver_.SettingsFor(agent.id, agent.job);
  Enlist(slot);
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

void Fleet::RefitOrTimeAfresh(Slot slot, Time now) {
  const Agent& agent = *records_[slot].agent;
  const bool was_due = now >= agent.due;
  Refit(slot, now);
  if (!was_due && now >= agent.due) TimeAfresh(slot, now);
}

// It has missed no run by a schedule that it did not have.
void Fleet::TimeAfresh(Slot slot, Time now) {
  records_[slot].agent->interruptions.Edit().resumed_at = now;
  MarkChanged(slot);
  Review(slot, now);
}

}  // namespace heartwatch
