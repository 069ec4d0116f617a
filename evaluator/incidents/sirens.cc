#include "evaluator/incidents/sirens.h"

namespace heartwatch {
namespace {

constexpr Duration kFollowEvery = 15s;

}  // namespace

Sirens::Sirens(Roster& roster, Outbox& outbox, Time now)
    : roster_(roster), outbox_(outbox), follow_at_(now + kFollowEvery / 3) {
  for (const int64_t id : roster.Ids()) {
    const Roster::Visit visit(roster);
    for (const Ring& ring : roster.WithId(id)->rings) Add(id, ring);
  }
  std::erase_if(sirens_, [](const auto& entry) { return entry.second.rings_for.empty(); });
}

void Sirens::Add(int64_t incident, const Ring& ring) {
  Siren& siren = sirens_[{ring.receiver, ring.tag}];
  siren.incidents.insert(incident);
  if (ring.for_it) siren.rings_for.insert(incident);
  if (!ring.receipt.empty()) siren.receipts.insert(ring.receipt);
}

void Sirens::OnDelivered(const Delivery& delivery, const Outcome& outcome, Time now) {
  const Key key{delivery.lane, EmergencyTag(delivery)};
  if (key.second.empty()) return;
  if (sirens_.empty()) follow_at_ = now + kFollowEvery;
  for (const PackedNotification& packed : delivery.members) {
    const Roster::Visit visit(roster_);
    const Notification member = *packed;
    Incident* incident = IsPage(member.notice) ? roster_.Edit(member.incident) : nullptr;
    if (incident == nullptr || incident->acknowledged_until) continue;
    const Ring ring{key.first, key.second, outcome.receipt, member.urgency == Urgency::kEmergency};
    if (!Contains(incident->rings, ring)) incident->rings.push_back(ring);
    Add(incident->id(), ring);
  }
  // It may have gone out after its incidents were acknowledged or closed.
  CancelIfUnwanted(key, delivery.first().event, now);
}

void Sirens::CancelIfUnwanted(const Key& key, const Event& about, Time now) {
  if (!sirens_[key].rings_for.empty()) return;
  sirens_.erase(key);
  Send(Notice::kCancel, key.first, key.second, about, now);
}

std::vector<std::string> Sirens::OnReceipt(const Delivery& delivery, const Outcome& outcome) {
  const std::string receipt = delivery.first().handle;
  const auto siren = std::ranges::find_if(sirens_, [&](const auto& entry) {
    return entry.first.first == delivery.lane && entry.second.receipts.contains(receipt);
  });
  std::vector<std::string> agents;
  const bool done = outcome.acknowledged_by || outcome.expired;
  if (siren == sirens_.end() || !done) return agents;
  siren->second.receipts.erase(receipt);
  for (const int64_t id : siren->second.incidents) {
    const Roster::Visit visit(roster_);
    Incident& incident = Existing(roster_.Edit(id), "the incident of a siren");
    if (outcome.acknowledged_by) agents.push_back(incident.agent());
    // Drop the receipt, but keep the tag, which a cancellation needs.
    std::vector<Ring> rings;
    for (Ring& ring : incident.rings) {
      if (ring.receipt == receipt) ring.receipt.clear();
      if (!Contains(rings, ring)) rings.push_back(std::move(ring));
    }
    incident.rings = std::move(rings);
  }
  return agents;
}

void Sirens::TakeOver(Incident& incident, const std::vector<Ring>& rings) {
  for (const Ring& ring : rings) {
    if (!Contains(incident.rings, ring)) incident.rings.push_back(ring);
    Add(incident.id(), ring);
  }
}

void Sirens::Stop(Incident& incident, Time now) {
  for (const Ring& ring : std::exchange(incident.rings, {})) {
    const Key key{ring.receiver, ring.tag};
    const auto siren = sirens_.find(key);
    if (siren == sirens_.end()) continue;
    siren->second.incidents.erase(incident.id());
    siren->second.rings_for.erase(incident.id());
    CancelIfUnwanted(key, incident.opened, now);
  }
}

void Sirens::FireTimer(Time now) {
  follow_at_ = now + kFollowEvery;
  for (const auto& [key, siren] : sirens_) {
    for (const std::string& receipt : siren.receipts) {
      if (outbox_.HoldsControl(key.first, receipt)) continue;
      Send(Notice::kFollow, key.first, receipt, roster_.WithId(*siren.incidents.begin())->opened,
           now);
    }
  }
}

void Sirens::Send(Notice notice, const std::string& receiver, std::string handle,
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
