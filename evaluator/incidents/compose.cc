#include "evaluator/incidents/compose.h"

#include "evaluator/config/audience.h"
#include "evaluator/incidents/evidence.h"
#include "evaluator/policy/flapping.h"

namespace heartwatch {

Notification ComposeNotification(const Incident& incident, const Recipient& recipient,
                                 Notice notice, const Config& config, const Fleet& fleet,
                                 Time now) {
  const Agent& agent = fleet.Get(incident.agent());
  const Reasons own = incident.OwnReasons(agent);
  Notification notification;
  notification.receiver = recipient.receiver;
  notification.notice = notice;
  notification.incident = incident.id();
  notification.since = incident.opened.at;
  notification.labels = incident.labels;
  notification.flapping = incident.IsFlapping();
  notification.event = incident.opened;
  notification.evidence = GatherEvidence(
      agent, WorstOf(agent, own.Any() ? own : agent.holding).value_or(incident.opened.reason),
      fleet, now);
  const Receiver* receiver = config.FindReceiver(recipient.receiver);
  const auto is_hidden = [&](const std::string& id) {
    if (receiver == nullptr) return true;
    const Agent* other = fleet.Find(id);
    return other != nullptr ? !MayHear(*receiver, *other->settings)
                            : !MaySee(receiver->tenants, config.TenantsOf(id));
  };
  const auto shown = [&](const std::string& cause) {
    return !cause.empty() && is_hidden(cause) ? std::string(kUnnamedCause) : cause;
  };
  if (receiver != nullptr)
    notification.evidence.behind = fleet.DependentsOf(agent.id, receiver->tenants);
  notification.cause = shown(incident.explained_by);
  if (incident.blame.on == Blame::On::kItself)
    notification.evidence.outlasted = shown(incident.blame.cause);
  notification.evidence.opened_by_missed_run =
      notification.evidence.job && incident.opened.reason == Reason::kHeartbeatStale;
  notification.evidence.bad_runs = incident.bad_runs;
  MissedJobs& missed = notification.evidence.missed_behind = incident.missed_behind;
  if (receiver == nullptr || !receiver->tenants.empty()) {
    std::erase_if(missed.latest, is_hidden);
    missed.count = std::ssize(missed.latest);
  }
  if (incident.IsFlapping())
    notification.evidence.steady_for = FlapSpansOf(agent, fleet.clock()).up;
  notification.introduced = recipient.knows || (recipient.IsBriefed() && !IsPage(notice));
  notification.handle = recipient.handle;
  notification.settings = agent.settings;
  return notification;
}

}  // namespace heartwatch
