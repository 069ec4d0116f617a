#include "evaluator/incidents/alert_refresher.h"

namespace heartwatch {
namespace {

constexpr Duration kRefreshEvery = 1min;
constexpr Duration kEchoEvery = 10s;
constexpr Duration kEchoFor = 5min;

}  // namespace

void AlertRefresher::OnOutcome(const Notification& sent, const Outcome& outcome, Time now,
                               Time wall) {
  if (IsPage(sent.notice)) Start(sent.incident, now + kRefreshEvery);
  if (outcome.partial && sent.event.EndsIncident() && wall < sent.event.at + kEchoFor)
    echoes_.emplace_back(now + kEchoEvery, sent);
}

Time AlertRefresher::NextTimer() const {
  return std::min(timers_.Next(), echoes_.empty() ? kNever : echoes_.front().first);
}

void AlertRefresher::FireTimer(Time now) {
  if (timers_.Next() > now) {
    Notification resolution = *echoes_.front().second;
    echoes_.pop_front();
    if (table_.OfAgent(resolution.event.agent) == nullptr)
      pager_.Repeat(std::move(resolution), now);
    return;
  }
  const int64_t id = timers_.NextKey();
  const Incident* incident = table_.WithId(id);
  const bool again = incident != nullptr && pager_.Refresh(*incident, now);
  Start(id, again ? now + kRefreshEvery : kNever);
  if (!again) armed_.erase(id);
}

}  // namespace heartwatch
