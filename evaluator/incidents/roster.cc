#include "evaluator/incidents/roster.h"

namespace heartwatch {

Roster::Roster(std::vector<IncidentRow> stored) {
  for (IncidentRow& row : stored) Insert(*std::move(row.incident));
}

Incident& Roster::Insert(Incident incident) {
  const int64_t id = incident.id();
  Incident& kept = *(by_id_[id] = std::make_unique<Incident>(std::move(incident)));
  Invariant(by_agent_.emplace(kept.agent(), &kept).second, "one incident for each agent");
  SetBlame(kept, std::exchange(kept.blame, {}));
  return kept;
}

Incident& Roster::Add(Incident incident) {
  changed_.insert(incident.id());
  return Insert(std::move(incident));
}

void Roster::Remove(Incident& incident) {
  const int64_t id = incident.id();
  SetBlame(incident, {});
  SetTimer(incident, kNever);
  by_agent_.erase(incident.agent());
  by_id_.erase(id);
  changed_.insert(id);
}

const Incident* Roster::OfAgent(std::string_view agent) const {
  const auto found = by_agent_.find(agent);
  return found == by_agent_.end() ? nullptr : found->second;
}

const Incident* Roster::WithId(int64_t id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second.get();
}

Incident* Roster::Edit(int64_t id) {
  const auto found = by_id_.find(id);
  if (found == by_id_.end()) return nullptr;
  changed_.insert(id);
  return found->second.get();
}

Incident* Roster::Edit(std::string_view agent) {
  const Incident* incident = OfAgent(agent);
  return incident == nullptr ? nullptr : Edit(incident->id());
}

std::vector<int64_t> Roster::Ids() const {
  std::vector<int64_t> ids;
  ids.reserve(by_id_.size());
  for (const auto& [id, incident] : by_id_) ids.push_back(id);
  return ids;
}

void Roster::SetBlame(Incident& incident, Blame blame) {
  if (incident.blame.IsElsewhere()) {
    const auto behind = behind_.find(incident.blame.cause);
    behind->second.erase(incident.id());
    if (behind->second.empty()) behind_.erase(behind);
  }
  if (blame.IsElsewhere()) behind_[blame.cause].insert(incident.id());
  incident.blame = std::move(blame);
}

std::vector<int64_t> Roster::Behind(const std::string& agent) const {
  std::vector<int64_t> ids;
  const auto add_behind = [&](const std::string& cause) {
    const auto behind = behind_.find(cause);
    if (behind != behind_.end())
      ids.insert(ids.end(), behind->second.begin(), behind->second.end());
  };
  add_behind(agent);
  for (size_t next = 0; next < ids.size();) {
    const std::string& other = by_id_.at(ids[next++])->agent();
    if (other != agent) add_behind(other);  // After a reload, blames can briefly form a ring.
  }
  return ids;
}

std::vector<IncidentRow> Roster::TakeChanges() {
  std::vector<IncidentRow> rows;
  rows.reserve(changed_.size());
  for (const int64_t id : std::exchange(changed_, {})) {
    IncidentRow& row = rows.emplace_back(IncidentRow{id, std::nullopt});
    if (const Incident* incident = WithId(id)) row.incident = *incident;
  }
  return rows;
}

}  // namespace heartwatch
