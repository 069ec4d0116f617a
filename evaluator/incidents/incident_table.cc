#include "evaluator/incidents/incident_table.h"

#include "evaluator/base/packing.h"
#include "evaluator/config/dependencies.h"
#include "evaluator/incidents/incident_fields.h"

namespace heartwatch {
namespace {

// A few stay unpacked, since a cause is asked for with each incident behind it.
constexpr size_t kMostIdle = 8;

constexpr size_t kMostWokenAtOnce = 500;
constexpr size_t kWokenPerTimer = 50;

}  // namespace

template class Packed<Incident>;

IncidentTable::IncidentTable(std::vector<IncidentRow> stored) {
  for (IncidentRow& row : stored) {
    Entry& entry = Insert(*row.incident);
    entry.packed = std::move(row.incident);
  }
}

IncidentTable::Entry& IncidentTable::Insert(const Incident& incident) {
  Entry& entry = by_agent_[incident.agent()];
  Invariant(std::exchange(entry.id, incident.id()) == 0, "one incident for each agent");
  by_id_[entry.id] = &entry;
  if (incident.blame.IsElsewhere()) behind_[incident.blame.cause][entry.id] = &entry;
  return entry;
}

Incident& IncidentTable::Add(Incident incident) {
  Entry& entry = Insert(incident);
  entry.unpacked = std::make_unique<Incident>(std::move(incident));
  unpacked_.push_back(entry.id);
  return *Edit(&entry);
}

void IncidentTable::Remove(Incident& incident) {
  const int64_t id = incident.id();
  SetBlame(incident, {});
  SetTimer(incident, kNever);
  by_agent_.Erase(*by_id_.extract(id).mapped());
  changed_.insert(id);
}

IncidentTable::Entry* IncidentTable::Find(int64_t id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

Incident* IncidentTable::Unpack(Entry* entry) const {
  if (entry == nullptr) return nullptr;
  if (!entry->unpacked) {
    entry->unpacked = std::make_unique<Incident>(*entry->packed);
    unpacked_.push_back(entry->id);
  }
  return entry->unpacked.get();
}

Incident* IncidentTable::Edit(Entry* entry) {
  if (entry == nullptr) return nullptr;
  Incident* incident = Unpack(entry);
  entry->packed = {};
  changed_.insert(entry->id);
  return incident;
}

const Incident* IncidentTable::OfAgent(std::string_view agent) const {
  return Unpack(by_agent_.Find(agent));
}

const Incident* IncidentTable::WithId(int64_t id) const { return Unpack(Find(id)); }

Incident* IncidentTable::Edit(int64_t id) { return Edit(Find(id)); }

Incident* IncidentTable::Edit(std::string_view agent) { return Edit(by_agent_.Find(agent)); }

void IncidentTable::PackAllBut(size_t kept) const {
  for (; unpacked_.size() > kept; unpacked_.pop_back()) {
    if (Entry* entry = Find(unpacked_.back())) {
      entry->Pack();
      entry->unpacked.reset();
    }
  }
}

const Incident* IncidentTable::Before(int64_t id) const {
  const auto later = by_id_.lower_bound(id);
  return later == by_id_.begin() ? nullptr : Unpack(std::prev(later)->second);
}

void IncidentTable::PackIdle() {
  if (unpacked_.size() > kMostIdle) PackAllBut(0);
}

std::vector<int64_t> IncidentTable::Ids() const {
  std::vector<int64_t> ids;
  ids.reserve(by_id_.size());
  for (const auto& [id, entry] : by_id_) ids.push_back(id);
  return ids;
}

void IncidentTable::SetBlame(Incident& incident, Blame blame) {
  if (incident.blame.IsElsewhere()) {
    const auto behind = behind_.find(incident.blame.cause);
    behind->second.erase(incident.id());
    if (behind->second.empty()) behind_.erase(behind);
  }
  if (blame.IsElsewhere()) behind_[blame.cause][incident.id()] = by_id_.at(incident.id());
  incident.blame = std::move(blame);
}

std::vector<int64_t> IncidentTable::Behind(const std::string& agent, size_t most) const {
  std::vector<int64_t> ids;
  std::vector<const std::string*> causes{&agent};
  for (size_t next = 0; next < causes.size(); ++next) {
    const auto behind = behind_.find(*causes[next]);
    if (behind == behind_.end()) continue;
    for (const auto& [id, entry] : behind->second) {
      if (ids.size() == most) return ids;
      ids.push_back(id);
      // After a reload, blames can briefly form a cycle.
      if (behind_.contains(entry->agent) && entry->agent != agent) causes.push_back(&entry->agent);
    }
  }
  return ids;
}

void IncidentTable::WakeBehind(const std::string& agent, Time now) {
  if (const std::vector<int64_t> ids = Behind(agent, kMostWokenAtOnce);
      ids.size() < kMostWokenAtOnce) {
    for (const int64_t id : ids) Wake(id, now);
    return;
  }
  // However fast a cause flaps, only one round of waking is queued for it.
  const auto is_ahead = [&](const Waking& one) { return one.cause == agent && one.after == 0; };
  if (std::ranges::none_of(to_wake_, is_ahead)) to_wake_.push_back({now, agent});
}

bool IncidentTable::WakeMore() {
  if (to_wake_.empty() || timers_.Next() < to_wake_.front().at) return false;
  Waking waking = std::move(to_wake_.front());
  to_wake_.pop_front();
  const auto behind = behind_.find(waking.cause);
  if (behind == behind_.end()) return true;
  auto next = behind->second.upper_bound(waking.after);
  for (size_t woken = 0; woken < kWokenPerTimer && next != behind->second.end(); ++woken, ++next) {
    const auto& [id, entry] = *next;
    Wake(waking.after = id, waking.at);
    // The limit on depth ends a cycle of blames.
    if (waking.depth < kMaxAncestors && behind_.contains(entry->agent))
      to_wake_.push_front({waking.at, entry->agent, 0, waking.depth + 1});
  }
  if (next != behind->second.end()) to_wake_.push_front(std::move(waking));
  return true;
}

void IncidentTable::MarkAllChanged() {
  for (const auto& [id, entry] : by_id_) changed_.insert(changed_.end(), id);
}

std::vector<IncidentRow> IncidentTable::TakeChanges(size_t most) {
  std::vector<IncidentRow> rows;
  auto id = changed_.begin();
  for (; id != changed_.end() && rows.size() < most; ++id) {
    Entry* entry = Find(*id);
    rows.push_back({*id, entry != nullptr ? entry->Pack() : Packed<Incident>()});
  }
  changed_.erase(changed_.begin(), id);
  return rows;
}

}  // namespace heartwatch
