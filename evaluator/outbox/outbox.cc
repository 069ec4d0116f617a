#include "evaluator/outbox/outbox.h"

namespace heartwatch {

void Outbox::Configure(const Config& config) {
  for (auto& [name, lane] : Edit()) {
    if (!config.receivers.contains(name)) lane.Configure(nullptr);
  }
  std::erase_if(lanes_, [](const auto& entry) {
    return !entry.second.receiver() && entry.second.pending() == 0;
  });
  for (const auto& [name, receiver] : config.receivers) lanes_[name].Configure(receiver);
}

void Outbox::Restore(NotificationPtr notification, bool over, Time now) {
  Lane& lane = Edit()[notification->receiver];
  const Time queued_at = clock_.FromWall(notification->queued_at);
  lane.Restore({std::move(notification), std::min(queued_at, now), over}, now);
  ++pending_;
}

void Outbox::Push(Notification notification, Time now) {
  const bool stored = IsStored(notification.notice);
  notification.id = stored ? ++last_id_ : 0;
  notification.queued_at = clock_.ToWall(now);
  auto shared = std::make_shared<const Notification>(std::move(notification));
  if (stored) changed_[shared->id].notification = shared;
  Edit()[shared->receiver].Push({shared, now, shared->event.EndsIncident()});
  ++pending_;
}

void Outbox::Close(const std::string& receiver, const std::string& agent, int64_t incident,
                   Time now) {
  const auto found = Edit().find(receiver);
  if (found == lanes_.end()) return;
  found->second.Close(agent, incident, now);
  Collect(found->second);
}

Time Outbox::NextSend() const {
  if (pending_ == 0) return kNever;
  if (next_send_) return *next_send_;
  Time next = kNever;
  for (const auto& [name, lane] : lanes_) next = std::min(next, lane.NextSend(stored_));
  return next_send_.emplace(next);
}

Outbox::Lanes& Outbox::Edit() {
  next_send_.reset();
  return lanes_;
}

void Outbox::StoredThrough(int64_t id) {
  if (std::exchange(stored_, id) != id) next_send_.reset();
}

std::vector<Delivery> Outbox::Take(Postpone postpone, Time now) {
  std::vector<Delivery> deliveries;
  for (auto& [name, lane] : Edit()) {
    while (lane.NextSend(stored_) <= now) {
      std::vector<NotificationPtr> members = lane.Take(stored_, postpone, now);
      if (members.empty()) continue;
      const Urgency urgency = UrgencyOf(members);
      deliveries.push_back({name, lane.receiver(), std::move(members), urgency});
    }
    Collect(lane);
  }
  return deliveries;
}

void Outbox::Finish(const Delivery& delivery, const Outcome& outcome, Time now) {
  Lane& lane = Edit().at(delivery.lane);
  lane.Finish(delivery, outcome, now);
  Collect(lane);
}

void Outbox::Collect(Lane& lane) {
  for (NotificationRow& row : lane.TakeChanges()) {
    if (row.progress != Progress::kQueued) --pending_;
    row.finished_at = clock_.ToWall(row.finished_at);
    const int64_t id = row.notification->id;
    if (id != 0) changed_[id] = std::move(row);
  }
}

bool Outbox::Holds(const std::string& receiver, const std::string& agent) const {
  const auto found = lanes_.find(receiver);
  return found != lanes_.end() && found->second.Holds(agent);
}

bool Outbox::HoldsPage(const std::string& receiver, const std::string& agent) const {
  const auto found = lanes_.find(receiver);
  return found != lanes_.end() && found->second.HoldsPage(agent);
}

bool Outbox::HasTried(const std::string& receiver, const std::string& agent) const {
  const auto found = lanes_.find(receiver);
  return found != lanes_.end() && found->second.Attempts(agent).first > 0;
}

bool Outbox::HoldsControl(const std::string& receiver, const std::string& handle) const {
  const auto found = lanes_.find(receiver);
  return found != lanes_.end() && found->second.HoldsControl(handle);
}

Time Outbox::DeadAt(const std::string& receiver, const std::string& agent, Time now) const {
  const auto found = lanes_.find(receiver);
  if (found == lanes_.end()) return now;
  return AfterHearing(found->second.TryingSince(agent).value_or(now), kPatience, gaps_);
}

void Outbox::MarkAllChanged() {
  for (const auto& [name, lane] : lanes_) {
    for (const NotificationPtr& queued : lane.Queued()) {
      if (queued->id != 0) changed_[queued->id].notification = queued;
    }
  }
}

std::vector<NotificationRow> Outbox::TakeChanges() {
  std::vector<NotificationRow> rows;
  rows.reserve(changed_.size());
  for (auto& [id, row] : changed_) rows.push_back(std::move(row));
  changed_.clear();
  return rows;
}

}  // namespace heartwatch
