#include "evaluator/fleet/archived_agents.h"

#include "evaluator/policy/footprint.h"

namespace heartwatch {

void ArchivedAgents::Add(Slot slot, std::unique_ptr<Agent> agent, const std::string& share) {
  by_id_.emplace(agent->id, slot);
  Shares::value_type& own = *shares_.try_emplace(share).first;
  last_added_to_ = &own;
  own.second.bytes += FootprintOf(*agent);
  for (ByAge* index : {&by_age_, &own.second.by_age})
    index->emplace(agent->archival->at.value_or(Time()), slot);
  by_slot_.emplace(slot, Record{std::move(agent), &own.second});
}

std::unique_ptr<Agent> ArchivedAgents::Take(Slot slot) {
  Record record = std::move(by_slot_.extract(slot).mapped());
  by_id_.erase(record.agent->id);
  record.share->bytes -= FootprintOf(*record.agent);
  for (ByAge* index : {&by_age_, &record.share->by_age})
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
  if (own.by_age.size() > (share.empty() ? kMost : kMostOfTenant) || own.bytes > kMostBytes)
    return own.by_age.begin()->second;
  return std::nullopt;
}

}  // namespace heartwatch
