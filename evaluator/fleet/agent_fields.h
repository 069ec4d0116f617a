#pragma once

#include "evaluator/base/fields.h"
#include "evaluator/fleet/event.h"
#include "evaluator/policy/agent.h"
#include "evaluator/policy/learning/fields.h"

namespace heartwatch {

void ForEachField(Is<Span> auto& span, auto&& field) {
  field("ended", span.ended);
  field("length", span.length);
}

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
  field("beats", process.beats);
}

void ForEachField(Is<Symptoms> auto& symptoms, auto&& field) {
  field("message", symptoms.message);
  field("degraded_since", symptoms.degraded_since);
}

void ForEachField(Is<Instance> auto& instance, auto&& field) {
  field("name", instance.name);
  field("heard", instance.heard);
  field("due", instance.due);
  field("status", instance.status);
  field("busy", instance.busy);
  field("consecutive_failures", instance.consecutive_failures);
  field("version", instance.version);
}

void ForEachPart(Is<Instance> auto& instance, auto&& part) { part(instance.symptoms); }

void ForEachField(Is<Via> auto& via, auto&& field) {
  field("method", via.method);
  field("user_agent", via.user_agent);
  field("ignored", via.ignored);
}

void ForEachField(Is<Run> auto& run, auto&& field) {
  field("id", run.id);
  field("started", run.started);
  field("renewed", run.renewed);
  field("doubtful", run.doubtful);
  field("report", run.report);
  field("instance", run.instance);
  field("via", run.via);
  field("in_pause", run.in_pause);
}

void ForEachField(Is<Finish> auto& finish, auto&& field) {
  field("id", finish.id);
  field("digest", finish.digest);
  field("at", finish.at);
  field("startless", finish.startless);
  field("expected_again", finish.expected_again);
  field("instance", finish.instance);
}

void ForEachField(Is<FailedRuns> auto& failed, auto&& field) {
  field("instance", failed.instance);
  field("count", failed.count);
  field("since", failed.since);
  field("report", failed.report);
  field("exit_code", failed.exit_code);
  field("broken_rule", failed.broken_rule);
  field("message", failed.message);
  field("implied", failed.implied);
}

void ForEachField(Is<Runner> auto& runner, auto&& field) {
  field("name", runner.name);
  field("forget_at", runner.forget_at);
  field("first_report", runner.first_report);
}

void ForEachField(Is<Outage> auto& outage, auto&& field) {
  field("span", outage.span);
  field("down", outage.down);
}

void ForEachField(Is<Archival> auto& archival, auto&& field) {
  field("at", archival.at);
  field("standing", archival.standing);
}

void ForEachField(Is<Tally> auto& tally, auto&& field) {
  field("at", tally.at);
  field("runs", tally.runs);
  field("failed", tally.failed);
}

void ForEachField(Is<RunLengths> auto& lengths, auto&& field) {
  field("term_began", lengths.term_began);
  field("runs", lengths.runs);
  field("longest", lengths.longest);
  field("longest_before", lengths.longest_before);
}

void ForEachField(Is<Declaration> auto& declaration, auto&& field) {
  field("source", declaration.source);
  field("settings", declaration.settings);
  field("key", declaration.key);
  field("tenant", declaration.tenant);
  field("notes", declaration.notes);
  field("made_for", declaration.made_for);
}

void ForEachField(Is<Replicas> auto& replicas, auto&& field) {
  field("processes", replicas.processes);
  field("instances", replicas.instances);
  field("short_since", replicas.short_since);
  field("outages", replicas.outages);
  field("restarts_total", replicas.restarts_total);
}

void ForEachField(Is<Work> auto& work, auto&& field) {
  field("runs", work.runs);
  field("finishes", work.finishes);
  field("recent_starts", work.recent_starts);
  field("recent_finishes", work.recent_finishes);
  field("failures", work.failures);
  field("runners", work.runners);
  field("values", work.values);
  field("met_until", work.met_until);
  field("missed_until", work.missed_until);
  field("planned", work.planned);
  field("exit_code", work.exit_code);
  field("run_duration", work.run_duration);
  field("run_spacing", work.run_spacing);
  field("output", work.output);
  field("runs_ended", work.runs_ended);
  field("output_digest", work.output_digest);
  field("lengths", work.lengths);
  field("rhythm", work.rhythm);
  field("run_reports", work.run_reports);
  field("side_pings", work.side_pings);
}

void ForEachField(Is<AllGroups> auto& all, auto&& field) {
  field("longest_life", all.longest_life);
  field("turnover_at", all.turnover_at);
  field("hosts_page", all.hosts_page);
  field("hosts_due", all.hosts_due);
  field("last_host", all.last_host);
  field("due", all.due);
  field("grace", all.grace);
}

void ForEachField(Is<Pushes> auto& pushes, auto&& field) {
  field("labels", pushes.labels);
  field("job", pushes.job);
  field("first_at", pushes.first_at);
  field("needed_life", pushes.needed_life);
  field("reported_at", pushes.reported_at);
  field("quick_runs", pushes.quick_runs);
  field("success_metric", pushes.success_metric);
  field("remark", pushes.remark);
  field("stream_since", pushes.stream_since);
  field("longest_stream", pushes.longest_stream);
  field("streams", pushes.streams);
  field("swept", pushes.swept);
  field("all", pushes.all);
}

void ForEachField(Is<Interruptions> auto& interruptions, auto&& field) {
  field("paused_at", interruptions.paused_at);
  field("manual_resume", interruptions.manual_resume);
  field("unheard_since_pause", interruptions.unheard_since_pause);
  field("resumed_at", interruptions.resumed_at);
  field("snoozed_until", interruptions.snoozed_until);
  field("downs", interruptions.downs);
}

void ForEachField(Is<Agent> auto& agent, auto&& field) {
  field("id", agent.id);
  field("known_since", agent.known_since);
  field("version", agent.version);
  field("consecutive_failures", agent.consecutive_failures);
  field("outage", agent.outage);
  field("archival", agent.archival);
  field("holding", agent.holding);
  field("status", agent.status);
  field("busy", agent.busy);
  field("stopped", agent.stopped);
  field("declared", agent.in_file);
  field("job", agent.job);
  field("spooled", agent.spooled);
  field("from_alertmanager", agent.from_alertmanager);
  field("declaration", agent.declaration);
  field("pushes", agent.pushes);
}

void ForEachPart(Is<Agent> auto& agent, auto&& part) {
  part(agent.symptoms);
  part(agent.interruptions);
  part(agent.replicas);
  part(agent.work);
}

// The three times that every heartbeat moves have a table of their own.
void ForEachUnlistedField(Is<Agent> auto& agent, auto&& field) {
  field(agent.heard_at);
  field(agent.last_success);
  field(agent.progress_at);
}

void ForEachField(Is<PastHold> auto& hold, auto&& field) {
  field("by", hold.by);
  field("cause", hold.cause);
  field("from", hold.from);
  field("until", hold.until);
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
  field("message", event.message);
  field("known_since", event.known_since);
  field("held", event.held);
}

}  // namespace heartwatch
