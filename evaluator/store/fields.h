#pragma once

#include <concepts>
#include <type_traits>

#include "evaluator/core/changes.h"

// The stored fields of each record, listed once for both reading and writing. The names are part of
// the store's format. A new field needs no migration if old stores may read as its empty value.

namespace heartwatch {

template <class Type, class Record>
concept Is = std::same_as<std::remove_const_t<Type>, Record>;

void ForEachField(Is<Process> auto& process, auto&& field) {
  field("instance", process.instance);
  field("boot_id", process.boot_id);
  field("timestamp", process.timestamp);
  field("version", process.version);
  field("started", process.started);
  field("heard", process.heard);
  field("missed_at", process.missed_at);
  field("fate", process.fate);
  field("restart", process.restart);
}

void ForEachField(Is<Instance> auto& instance, auto&& field) {
  field("name", instance.name);
  field("heard", instance.heard);
  field("due", instance.due);
  field("status", instance.status);
  field("busy", instance.busy);
  field("consecutive_failures", instance.consecutive_failures);
  field("degraded_since", instance.degraded_since);
  field("version", instance.version);
  field("message", instance.message);
}

void ForEachField(Is<Run> auto& run, auto&& field) {
  field("id", run.id);
  field("started", run.started);
  field("renewed", run.renewed);
  field("doubtful", run.doubtful);
  field("report", run.report);
}

void ForEachField(Is<Finish> auto& finish, auto&& field) {
  field("id", finish.id);
  field("digest", finish.digest);
  field("at", finish.at);
  field("startless", finish.startless);
  field("expected_again", finish.expected_again);
  field("broken_rule", finish.broken_rule);
}

void ForEachField(Is<Tally> auto& tally, auto&& field) {
  field("at", tally.at);
  field("runs", tally.runs);
  field("failed", tally.failed);
}

void ForEachField(Is<Declaration> auto& declaration, auto&& field) {
  field("source", declaration.source);
  field("settings", declaration.settings);
  field("key", declaration.key);
  field("tenant", declaration.tenant);
  field("notes", declaration.notes);
}

void ForEachField(Is<Replicas> auto& replicas, auto&& field) {
  field("processes", replicas.processes);
  field("instances", replicas.instances);
  field("short_since", replicas.short_since);
  field("unreachable_until", replicas.unreachable_until);
  field("restarts_total", replicas.restarts_total);
}

void ForEachField(Is<Work> auto& work, auto&& field) {
  field("runs", work.runs);
  field("finishes", work.finishes);
  field("recent_starts", work.recent_starts);
  field("recent_finishes", work.recent_finishes);
  field("unrecovered", work.unrecovered);
  field("failing_since", work.failing_since);
  field("values", work.values);
  field("failed_runs", work.failed_runs);
  field("missed_until", work.missed_until);
  field("exit_code", work.exit_code);
  field("run_duration", work.run_duration);
  field("run_spacing", work.run_spacing);
  field("output", work.output);
  field("runs_ended", work.runs_ended);
  field("output_digest", work.output_digest);
  field("arrivals", work.arrivals);
  field("run_reports", work.run_reports);
}

// The three times that every heartbeat moves have a table of their own. The fields of its
// `replicas` and its `work` are stored among these.
void ForEachField(Is<Agent> auto& agent, auto&& field) {
  field("id", agent.id);
  field("known_since", agent.known_since);
  field("version", agent.version);
  field("consecutive_failures", agent.consecutive_failures);
  field("back_at", agent.back_at);
  field("holding", agent.holding);
  field("downs", agent.downs);
  field("status", agent.status);
  field("message", agent.message);
  field("busy", agent.busy);
  field("stopped", agent.stopped);
  field("declared", agent.in_file);
  field("job", agent.job);
  field("spooled", agent.spooled);
  field("snoozed_until", agent.snoozed_until);
  field("degraded_since", agent.degraded_since);
  field("paused_at", agent.paused_at);
  field("manual_resume", agent.manual_resume);
  field("resumed_at", agent.resumed_at);
  field("unheard_since_pause", agent.unheard_since_pause);
  field("declaration", agent.declaration);
}

// Its output has a table of its own.
void ForEachField(Is<EndedRun> auto& run, auto&& field) {
  field("slot", run.slot);
  field("started", run.started);
  field("ended", run.ended);
  field("outcome", run.outcome);
  field("exit_code", run.exit_code);
  field("broken_rule", run.broken_rule);
  field("values", run.values);
  field("id", run.id);
  field("start_report", run.start_report);
  field("end_report", run.end_report);
}

void ForEachField(Is<Event> auto& event, auto&& field) {
  field("id", event.id);
  field("type", event.type);
  field("at", event.at);
  field("agent", event.agent);
  field("reason", event.reason);
  field("last_heartbeat", event.last_heartbeat);
  field("silent_for", event.silent_for);
  field("result", event.result);
  field("detail", event.detail);
  field("by", event.by);
}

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

void ForEachField(Is<Told> auto& told, auto&& field) {
  field("receiver", told.receiver);
  field("urgency", told.urgency);
  field("paged_at", told.paged_at);
  field("ahead", told.ahead);
  field("took", told.took);
  field("handle", told.handle);
}

void ForEachField(Is<Owed> auto& owed, auto&& field) {
  field("receiver", owed.receiver);
  field("urgency", owed.urgency);
  field("reminder", owed.reminder);
  field("refused", owed.refused);
}

void ForEachField(Is<Ring> auto& ring, auto&& field) {
  field("receiver", ring.receiver);
  field("tag", ring.tag);
  field("receipt", ring.receipt);
  field("for_it", ring.for_it);
}

void ForEachField(Is<Aside> auto& aside, auto&& field) {
  field("step", aside.step);
  field("fired", aside.fired);
  field("at", aside.at);
}

void ForEachField(Is<Ladder> auto& ladder, auto&& field) {
  field("steps", ladder.steps);
  field("next", ladder.next);
  field("step_at", ladder.step_at);
  field("remind_at", ladder.remind_at);
  field("asides", ladder.asides);
  field("uptake", ladder.uptake);
  field("fell_back_at", ladder.fell_back_at);
  field("awaiting", ladder.awaiting);
  field("shared", ladder.shared);
}

void ForEachField(Is<Blame> auto& blame, auto&& field) {
  field("on", blame.on);
  field("cause", blame.cause);
  field("until", blame.until);
  field("back_at", blame.back_at);
  field("allowance", blame.allowance);
  field("spared", blame.spared);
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
  field("ladder", incident.ladder);
  field("acknowledged_until", incident.acknowledged_until);
  field("acknowledgement", incident.acknowledgement);
  field("told", incident.told);
  field("refused_by", incident.refused_by);
  field("told_of_another", incident.told_of_another);
  field("tenants_told", incident.tenants_told);
  field("rings", incident.rings);
  field("owed", incident.owed);
  field("resend_at", incident.resend_at);
  field("resend_wait", incident.resend_wait);
  field("logs", incident.logs);
  field("tickets_waiting", incident.tickets_waiting);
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

void ForEachField(Is<Gap> auto& gap, auto&& field) {
  field("ended", gap.ended);
  field("length", gap.length);
  field("listened", gap.listened);
}

void ForEachField(Is<Clock::Offset> auto& offset, auto&& field) {
  field("since", offset.since);
  field("ahead", offset.ahead);
}

void ForEachField(Is<Bookmark> auto& bookmark, auto&& field) {
  field("listening_at", bookmark.listening_at);
  field("running", bookmark.running);
  field("last_event", bookmark.last_event);
  field("last_notification", bookmark.last_notification);
  field("last_silence", bookmark.last_silence);
  field("clock_offsets", bookmark.clock_offsets);
}

}  // namespace heartwatch
