#include "evaluator/fleet/archived_agents.h"

namespace heartwatch {

void ArchivedAgents::Add(Slot slot, std::unique_ptr<Agent> agent, const std::string& share) {
  by_id_.emplace(agent->id, slot);
  Shares::value_type& own = *shares_.try_emplace(share).first;
  last_added_to_ = &own;
  for (ByAge* index : {&by_age_, &own.second})
    index->emplace(agent->archival->at.value_or(Time()), slot);
  by_slot_.emplace(slot, Record{std::move(agent), &own.second});
}

std::unique_ptr<Agent> ArchivedAgents::Take(Slot slot) {
  Record record = std::move(by_slot_.extract(slot).mapped());
  by_id_.erase(record.agent->id);
  for (ByAge* index : {&by_age_, record.share})
    index->erase({record.agent->archival->at.value_or(Time()), slot});
  return std::move(record.agent);
}

std::optional<Slot> ArchivedAgents::SlotOf(std::string_view id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? std::nullopt : std::optional(found->second);
}

const Agent* ArchivedAgents::In(Slot slot) const {
  const auto found = by_slot_.find(slot);
  return found == by_slot_.end() ? nullptr : found->second.agent.get();
}

std::optional<Slot> ArchivedAgents::Expired(Time cutoff) const {
  if (by_age_.empty()) return std::nullopt;
  if (const auto& [at, slot] = *by_age_.begin(); at < cutoff) return slot;
  const auto& [share, own] = *last_added_to_;
  if (own.size() > (share.empty() ? kMost : kMostOfTenant)) return own.begin()->second;
  return std::nullopt;
}

}  // namespace heartwatch
