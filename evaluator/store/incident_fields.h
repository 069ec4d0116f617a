#pragma once

#include "evaluator/store/fields.h"

namespace heartwatch {

void ForEachField(Is<Hours> auto& hours, auto&& field) {
  field("name", hours.name);
  field("days", hours.days);
  field("from", hours.from);
  field("until", hours.until);
  field("zone", hours.zone);
  field("outside", hours.outside);
}

void ForEachField(Is<Step> auto& step, auto&& field) {
  field("after", step.after);
  field("notify", step.notify);
  field("urgency", step.urgency);
  field("repeat", step.repeat);
  field("hours", step.hours);
}

void ForEachField(Is<OwedPage> auto& owed, auto&& field) {
  field("at", owed.at);
  field("urgency", owed.urgency);
  field("reminder", owed.reminder);
}

void ForEachField(Is<Recipient> auto& recipient, auto&& field) {
  field("receiver", recipient.receiver);
  field("state", recipient.state);
  field("urgency", recipient.urgency);
  field("paged_at", recipient.paged_at);
  field("knows", recipient.knows);
  field("handle", recipient.handle);
  field("owed", recipient.owed);
  field("backoff", recipient.backoff);
  field("awaited", recipient.awaited);
  field("ahead", recipient.ahead);
}

void ForEachField(Is<Ring> auto& ring, auto&& field) {
  field("receiver", ring.receiver);
  field("tag", ring.tag);
  field("receipt", ring.receipt);
  field("for_it", ring.for_it);
}

void ForEachField(Is<DeferredStep> auto& waiting, auto&& field) {
  field("step", waiting.step);
  field("fired", waiting.fired);
  field("at", waiting.at);
}

void ForEachField(Is<Ladder> auto& ladder, auto&& field) {
  field("steps", ladder.steps);
  field("next", ladder.next);
  field("step_at", ladder.step_at);
  field("remind_at", ladder.remind_at);
  field("asides", ladder.deferred);
  field("fell_back_at", ladder.fell_back_at);
  field("shared", ladder.shared);
}

void ForEachField(Is<Blame> auto& blame, auto&& field) {
  field("on", blame.on);
  field("cause", blame.cause);
  field("until", blame.until);
  field("outages", blame.outages);
  field("outlasted", blame.outlasted);
  field("cause_was_down", blame.cause_was_down);
}

void ForEachField(Is<BadRuns> auto& runs, auto&& field) {
  field("missed", runs.missed);
  field("failed", runs.failed);
}

void ForEachField(Is<MissedJobs> auto& jobs, auto&& field) {
  field("latest", jobs.latest);
  field("count", jobs.count);
}

void ForEachField(Is<Incident> auto& incident, auto&& field) {
  field("opened", incident.opened);
  field("labels", incident.labels);
  field("phase", incident.phase);
  field("changed_at", incident.changed_at);
  field("settles_at", incident.settles_at);
  field("recovered", incident.recovered);
  field("worst", incident.worst);
  field("worsened", incident.worsened);
  field("blame", incident.blame);
  field("explained_by", incident.explained_by);
  field("explained_in", incident.explained_in);
  field("bad_runs", incident.bad_runs);
  field("missed_behind", incident.missed_behind);
  field("missed_news_at", incident.missed_news_at);
  field("listed_in", incident.listed_in);
  field("ladder", incident.ladder);
  field("held_until", incident.held_until);
  field("answered_at", incident.answered_at);
  field("acknowledged_until", incident.acknowledged_until);
  field("acknowledgement", incident.acknowledgement);
  field("recipients", incident.recipients);
  field("tenants_told", incident.tenants_told);
  field("rings", incident.rings);
  field("logs", incident.logs);
  field("stop", incident.stop);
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
  field("cause", notification.cause);
  field("event", notification.event);
  field("evidence", notification.evidence);
  field("logs", notification.logs);
  field("introduced", notification.introduced);
  field("handle", notification.handle);
}

void ForEachField(Is<Silence> auto& silence, auto&& field) {
  field("id", silence.id);
  field("match", silence.match);
  field("comment", silence.comment);
  field("tenant", silence.tenant);
  field("created_at", silence.created_at);
  field("until", silence.until);
  field("created_by", silence.created_by);
  field("agents", silence.agents);
}

}  // namespace heartwatch
