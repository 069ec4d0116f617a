#include "evaluator/incidents/emergencies.h"

namespace heartwatch {
namespace {

constexpr Duration kFollowEvery = 15s;

}  // namespace

Emergencies::Emergencies(IncidentTable& table, Outbox& outbox, Time now)
    : table_(table), outbox_(outbox), follow_at_(now + kFollowEvery / 3) {
  for (const int64_t id : table.Ids()) {
    const IncidentTable::Visit visit(table);
    for (const EmergencyPage& ring : table.WithId(id)->rings) Add(id, ring);
  }
  std::erase_if(emergencies_, [](const auto& entry) { return entry.second.rings_for.empty(); });
}

void Emergencies::Add(int64_t incident, const EmergencyPage& ring) {
  RingingEmergency& emergency = emergencies_[{ring.receiver, ring.tag}];
  emergency.incidents.insert(incident);
  if (ring.for_it) emergency.rings_for.insert(incident);
  if (!ring.receipt.empty()) emergency.receipts.insert(ring.receipt);
}

void Emergencies::OnDelivered(const Delivery& delivery, const Outcome& outcome, Time now) {
  const Key key{delivery.lane, EmergencyTag(delivery)};
  if (key.second.empty()) return;
  if (emergencies_.empty()) follow_at_ = now + kFollowEvery;
  for (const PackedNotification& packed : delivery.members) {
    const IncidentTable::Visit visit(table_);
    const Notification member = *packed;
    Incident* incident = IsPage(member.notice) ? table_.Edit(member.incident) : nullptr;
    if (incident == nullptr || incident->acknowledged_until) continue;
    const EmergencyPage ring{key.first, key.second, outcome.receipt,
                             member.urgency == Urgency::kEmergency};
    if (!Contains(incident->rings, ring)) incident->rings.push_back(ring);
    Add(incident->id(), ring);
  }
  // It may have gone out after its incidents were acknowledged or closed.
  CancelIfUnwanted(key, delivery.first().event, now);
}

void Emergencies::CancelIfUnwanted(const Key& key, const Event& about, Time now) {
  if (!emergencies_[key].rings_for.empty()) return;
  emergencies_.erase(key);
  Send(Notice::kCancel, key.first, key.second, about, now);
}

std::vector<std::string> Emergencies::OnReceipt(const Delivery& delivery, const Outcome& outcome) {
  const std::string receipt = delivery.first().handle;
  const auto emergency = std::ranges::find_if(emergencies_, [&](const auto& entry) {
    return entry.first.first == delivery.lane && entry.second.receipts.contains(receipt);
  });
  std::vector<std::string> agents;
  const bool done = outcome.acknowledged_by || outcome.expired;
  if (emergency == emergencies_.end() || !done) return agents;
  emergency->second.receipts.erase(receipt);
  for (const int64_t id : emergency->second.incidents) {
    const IncidentTable::Visit visit(table_);
    Incident& incident = Existing(table_.Edit(id), "the incident of a siren");
    if (outcome.acknowledged_by) agents.push_back(incident.agent());
    // Drop the receipt, but keep the tag, which a cancellation needs.
    std::vector<EmergencyPage> rings;
    for (EmergencyPage& ring : incident.rings) {
      if (ring.receipt == receipt) ring.receipt.clear();
      if (!Contains(rings, ring)) rings.push_back(std::move(ring));
    }
    incident.rings = std::move(rings);
  }
  return agents;
}

void Emergencies::TakeOver(Incident& incident, const std::vector<EmergencyPage>& rings) {
  for (const EmergencyPage& ring : rings) {
    if (!Contains(incident.rings, ring)) incident.rings.push_back(ring);
    Add(incident.id(), ring);
  }
}

void Emergencies::Stop(Incident& incident, Time now) {
  for (const EmergencyPage& ring : std::exchange(incident.rings, {})) {
    const Key key{ring.receiver, ring.tag};
    const auto emergency = emergencies_.find(key);
    if (emergency == emergencies_.end()) continue;
    emergency->second.incidents.erase(incident.id());
    emergency->second.rings_for.erase(incident.id());
    CancelIfUnwanted(key, incident.opened, now);
  }
}

void Emergencies::FireTimer(Time now) {
  follow_at_ = now + kFollowEvery;
  for (const auto& [key, emergency] : emergencies_) {
    for (const std::string& receipt : emergency.receipts) {
      if (outbox_.HoldsControl(key.first, receipt)) continue;
      Send(Notice::kFollow, key.first, receipt, table_.WithId(*emergency.incidents.begin())->opened,
           now);
    }
  }
}

void Emergencies::Send(Notice notice, const std::string& receiver, std::string handle,
                       const Event& about, Time now) {
  Notification control;
  control.receiver = receiver;
  control.notice = notice;
  control.event = about;
  control.introduced = true;
  control.handle = std::move(handle);
  outbox_.Push(std::move(control), now);
}

}  // namespace heartwatch
