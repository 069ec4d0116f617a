#pragma once

#include "evaluator/fleet/agent_fields.h"
#include "evaluator/outbox/notification.h"

namespace heartwatch {

void ForEachField(Is<BadRuns> auto& runs, auto&& field) {
  field("missed", runs.missed);
  field("failed", runs.failed);
}

void ForEachField(Is<MissedJobs> auto& jobs, auto&& field) {
  field("latest", jobs.latest);
  field("count", jobs.count);
}

void ForEachField(Is<Evidence> auto& evidence, auto&& field) {
  field("reason", evidence.reason);
  field("last_heartbeat", evidence.last_heartbeat);
  field("last_success", evidence.last_success);
  field("expected_at", evidence.expected_at);
  field("lasted", evidence.lasted);
  field("away", evidence.away);
  field("restarts", evidence.restarts);
  field("failures", evidence.failures);
  field("failed_runs", evidence.failed_runs);
  field("exit_code", evidence.exit_code);
  field("message", evidence.message);
  field("output", evidence.output);
  field("pod", evidence.pod);
  field("instance", evidence.instance);
  field("instances", evidence.instances);
  field("behind", evidence.behind);
  field("for_agent", evidence.for_agent);
  field("outlasted", evidence.outlasted);
  field("steady_for", evidence.steady_for);
  field("off_slot", evidence.off_slot);
  field("broken_rule", evidence.broken_rule);
  field("missed_run", evidence.missed_run);
  field("bad_runs", evidence.bad_runs);
  field("missed_behind", evidence.missed_behind);
  field("expectation", evidence.expectation);
  field("job", evidence.job);
  field("opened_by_missed_run", evidence.opened_by_missed_run);
}

void ForEachField(Is<Notification> auto& notification, auto&& field) {
  field("id", notification.id);
  field("receiver", notification.receiver);
  field("notice", notification.notice);
  field("urgency", notification.urgency);
  field("queued_at", notification.queued_at);
  field("incident", notification.incident);
  field("since", notification.since);
  field("labels", notification.labels);
  field("flapping", notification.flapping);
  field("handed_over", notification.handed_over);
  field("silenced", notification.silenced);
  field("quiet", notification.quiet);
  field("cause", notification.cause);
  field("event", notification.event);
  field("evidence", notification.evidence);
  field("logs", notification.logs);
  field("introduced", notification.introduced);
  field("handle", notification.handle);
}

void ForEachUnlistedField(Is<Notification> auto& notification, auto&& field) {
  field(notification.settings);
}

}  // namespace heartwatch
