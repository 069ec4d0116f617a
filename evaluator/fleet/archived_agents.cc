#include "evaluator/fleet/archived_agents.h"

namespace heartwatch {

void ArchivedAgents::Add(Slot slot, std::unique_ptr<Agent> agent) {
  by_id_.emplace(agent->id, slot);
  by_age_.emplace(agent->archival->at.value_or(Time()), slot);
  by_slot_.emplace(slot, std::move(agent));
}

std::unique_ptr<Agent> ArchivedAgents::Take(Slot slot) {
  std::unique_ptr<Agent> agent = std::move(by_slot_.extract(slot).mapped());
  by_id_.erase(agent->id);
  by_age_.erase({agent->archival->at.value_or(Time()), slot});
  return agent;
}

std::optional<Slot> ArchivedAgents::SlotOf(std::string_view id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? std::nullopt : std::optional(found->second);
}

const Agent* ArchivedAgents::In(Slot slot) const {
  const auto found = by_slot_.find(slot);
  return found == by_slot_.end() ? nullptr : found->second.get();
}

std::optional<Slot> ArchivedAgents::Expired(Time cutoff) const {
  if (by_age_.empty()) return std::nullopt;
  const auto& [at, slot] = *by_age_.begin();
  return at < cutoff || by_age_.size() > kMost ? std::optional(slot) : std::nullopt;
}

}  // namespace heartwatch
