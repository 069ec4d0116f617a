// The part of the model that checks what is sent.

#include "tests/simulation/model.h"
#include "tests/simulation/world.h"

namespace heartwatch::simulation {

size_t Model::IncidentOf(const Notification& message) const {
  const auto found = std::ranges::find(incidents_, message.incident, &ModelIncident::id);
  Require(found != incidents_.end() && kAgentIds[found->agent] == message.event.agent,
          "no-false-alarm", "{} has had no incident {}", message.event.agent, message.incident);
  return static_cast<size_t>(found - incidents_.begin());
}

void Model::CheckRequest(const Delivery& delivery) const {
  const size_t receiver = IndexOf(kReceiverNames, delivery.lane);
  std::array<int64_t, kAgents> last = last_answered_[receiver];
  std::vector<int64_t> paged;
  for (const NotificationPtr& member : delivery.members) {
    if (member->notice == Notice::kCancel) continue;
    const ModelIncident& incident = incidents_[IncidentOf(*member)];
    incident.CheckMessage(*member, receiver, Contains(paged, incident.id), clock_.now());
    if (member->notice == Notice::kRefresh) continue;
    Require(std::exchange(last[incident.agent], member->id) < member->id, "in-order",
            "notification {} is repeated or overtaken", member->id);
    if (!IsPage(member->notice)) continue;
    paged.push_back(incident.id);
    // An acknowledgement holds back the operators' pages, but is no concern of a tenant.
    Require(receiver == kAcme || pageable_at_[static_cast<size_t>(member->id)][incident.agent],
            "quiet-when-asked", "page {} was queued while {} was up, silenced or acknowledged",
            member->id, member->event.agent);
  }
}

void Model::Answered(const Delivery& delivery, Result result) {
  const size_t receiver = IndexOf(kReceiverNames, delivery.lane);
  const bool delivered = result == Result::kDelivered;
  failing_[receiver] = !delivered;
  for (ModelIncident& incident : incidents_) {
    if (!delivered && incident.ending == ModelIncident::Ending::kOpen) incident.troubled = true;
    if (delivered && incident.Named()[receiver]) incident.unheard_for = 0s;
  }
  if (result == Result::kRetry) return;
  const std::string tag = delivered ? EmergencyTag(delivery) : "";
  for (const NotificationPtr& member : delivery.members) {
    if (member->notice == Notice::kCancel) ringing_.erase(member->handle);
    if (member->notice == Notice::kCancel || member->notice == Notice::kRefresh) continue;
    const size_t incident = IncidentOf(*member);
    incidents_[incident].Answered(*member, receiver, delivered);
    last_answered_[receiver][incidents_[incident].agent] = member->id;
    if (!tag.empty()) ringing_[tag].push_back(incident);
  }
}

void Model::CheckSettled(bool after_reload) const {
  for (const ModelIncident& incident : incidents_) {
    incident.CheckSettled();
    incident.CheckReached(after_reload);
  }
  const auto wants_ringing = [&](size_t incident) {
    return incidents_[incident].ending == ModelIncident::Ending::kOpen &&
           !Acknowledged(incidents_[incident].agent);
  };
  for (const auto& [tag, incidents] : ringing_) {
    Require(std::ranges::any_of(incidents, wants_ringing), "ringing-stops", "{} still rings", tag);
  }
}

}  // namespace heartwatch::simulation
