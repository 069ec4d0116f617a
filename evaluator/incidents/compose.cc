#include "evaluator/incidents/compose.h"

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
  const auto shown = [&](const std::string& cause) {
    const bool hidden =
        !cause.empty() && (receiver == nullptr || !MayKnowOf(*receiver, cause, config, fleet));
    return hidden ? std::string(kUnnamedCause) : cause;
  };
  notification.cause = shown(incident.explained_by);
  if (incident.blame.on == Blame::On::kItself)
    notification.evidence.outlasted = shown(incident.blame.cause);
  notification.evidence.bad_runs = incident.bad_runs;
  MissedJobs& missed = notification.evidence.missed_behind = incident.missed_behind;
  if (receiver == nullptr || receiver->tenant_owned) {
    std::erase_if(missed.latest, [&](const std::string& job) { return shown(job) != job; });
    missed.count = std::ssize(missed.latest);
  }
  if (incident.IsFlapping())
    notification.evidence.steady_for = FlapSpansOf(agent, fleet.clock()).up;
  notification.introduced = recipient.knows;
  notification.handle = recipient.handle;
  notification.settings = agent.settings;
  return notification;
}

bool MayKnowOf(const Receiver& receiver, const std::string& agent, const Config& config,
               const Fleet& fleet) {
  const Agent* known = fleet.Find(agent);
  const auto notifies = [&](const std::string& tenant) {
    return Contains(config.FindTenant(tenant)->notify, receiver.name);
  };
  return !receiver.tenant_owned ||
         (known != nullptr && std::ranges::any_of(known->settings->tenants, notifies));
}

}  // namespace heartwatch
