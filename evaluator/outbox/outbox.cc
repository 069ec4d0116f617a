#include "evaluator/outbox/outbox.h"

#include "evaluator/base/crypto.h"

namespace heartwatch {
namespace {

int64_t ShortDigestOf(const Receiver& receiver) {
  std::string text = receiver.type + std::to_string(receiver.authorities.size());
  for (const auto& [key, value] : receiver.definition) text.append(key).append(value);
  return static_cast<uint16_t>(StableHash(text));
}

}  // namespace

void Outbox::Configure(const Config& config) {
  for (auto& [name, lane] : Edit()) {
    if (!config.receivers.contains(name)) lane.Configure(nullptr);
  }
  std::erase_if(lanes_, [](const auto& entry) {
    return !entry.second.receiver() && entry.second.pending() == 0;
  });
  for (const auto& [name, receiver] : config.receivers) lanes_[name].Configure(receiver);
}

void Outbox::Restore(const Notification& notification, bool over, Time now) {
  const Time queued_at = std::min(clock_.FromWall(notification.queued_at), now);
  Edit()[notification.receiver].Restore(notification, queued_at, over, now);
  ++pending_;
}

void Outbox::Push(Notification notification, Time now) {
  const int64_t id = notification.id = IsStored(notification.notice) ? ++last_id_ : 0;
  notification.queued_at = clock_.ToWall(now);
  PackedNotification queued = Edit()[notification.receiver].Push(notification, now);
  if (id != 0) changed_[id] = {id, std::move(queued)};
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
    for (size_t budget = Lane::kAgentsAtOnce; budget > 0 && lane.NextSend(stored_) <= now;) {
      if (std::optional<Delivery> delivery = lane.Take(stored_, postpone, budget, now))
        deliveries.emplace_back(*std::move(delivery)).lane = name;
    }
    Collect(lane);
  }
  return deliveries;
}

size_t Outbox::Finish(const Delivery& delivery, const Outcome& outcome, size_t from, size_t most,
                      Time now) {
  Lane& lane = Edit().at(delivery.lane);
  const size_t next = lane.Finish(delivery, outcome, from, most, now);
  Collect(lane);
  return next;
}

void Outbox::Collect(Lane& lane) {
  for (NotificationRow& row : lane.TakeChanges()) {
    if (row.progress != Progress::kQueued) --pending_;
    row.finished_at = clock_.ToWall(row.finished_at);
    const int64_t id = row.id;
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

std::vector<ReceiverFailure> Outbox::Failures() const {
  std::vector<ReceiverFailure> failures;
  for (const auto& [name, lane] : lanes_) {
    if (lane.receiver() && lane.failing())
      failures.push_back({name, lane.last_answer(), ShortDigestOf(*lane.receiver())});
  }
  return failures;
}

void Outbox::RecallFailures(const std::vector<ReceiverFailure>& failures) {
  for (const ReceiverFailure& failure : failures) {
    const auto found = lanes_.find(failure.receiver);
    if (found != lanes_.end() && found->second.receiver() &&
        ShortDigestOf(*found->second.receiver()) == failure.definition)
      found->second.RecallFailure(failure.answer);
  }
}

void Outbox::MarkAllChanged() {
  for (const auto& [name, lane] : lanes_) {
    lane.ForEachQueued([&](const Backlog::Entry& queued) {
      if (queued.id != 0) changed_[queued.id] = {queued.id, queued.notification};
    });
  }
}

std::vector<NotificationRow> Outbox::TakeChanges(size_t most) {
  std::vector<NotificationRow> rows;
  rows.reserve(std::min(most, changed_.size()));
  auto row = changed_.begin();
  for (; row != changed_.end() && rows.size() < most; ++row) rows.push_back(std::move(row->second));
  changed_.erase(changed_.begin(), row);
  return rows;
}

}  // namespace heartwatch
