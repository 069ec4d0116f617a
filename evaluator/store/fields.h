#pragma once

#include "evaluator/core/changes.h"
#include "evaluator/incidents/incident_fields.h"
#include "evaluator/store/push_groups.h"

// The fields of the records that only the store takes apart.

namespace heartwatch {

void ForEachField(Is<Clock::Offset> auto& offset, auto&& field) {
  field("since", offset.since);
  field("ahead", offset.ahead);
}

void ForEachField(Is<ReceiverFailure> auto& failure, auto&& field) {
  field("receiver", failure.receiver);
  field("answer", failure.answer);
  field("definition", failure.definition);
}

void ForEachField(Is<ReceiverTest> auto& test, auto&& field) {
  field("receiver", test.receiver);
  field("taken_at", test.taken_at);
  field("failing_since", test.failing_since);
  field("tried_at", test.tried_at);
  field("trouble", test.trouble);
}

void ForEachField(Is<Bookmark> auto& bookmark, auto&& field) {
  field("listening_at", bookmark.listening_at);
  field("running", bookmark.running);
  field("last_event", bookmark.last_event);
  field("last_notification", bookmark.last_notification);
  field("last_silence", bookmark.last_silence);
  field("clock_offsets", bookmark.clock_offsets);
  field("last_audit", bookmark.last_audit);
  field("failures", bookmark.failures);
  field("tests", bookmark.tests);
  field("key_seed", bookmark.key_seed);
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
  field("instance", run.instance);
  field("message", run.message);
  field("start_via", run.start_via);
  field("end_via", run.end_via);
}

// Its number, time and body have columns.
void ForEachField(Is<SidePing> auto& ping, auto&& field) {
  field("after_report", ping.after_report);
  field("run_id", ping.run_id);
  field("via", ping.via);
}

void ForEachField(Is<GroupRecord> auto& group, auto&& field) {
  field("tenant", group.tenant);
  field("labels", group.labels);
  field("pushed_at", group.pushed_at);
  field("failed_at", group.failed_at);
  field("first_at", group.first_at);
  field("heard_at", group.heard_at);
  field("steady_since", group.steady_since);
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
  field("starts_at", silence.starts_at);
  field("excuses_runs", silence.excuses_runs);
}

void ForEachField(Is<Occurrence> auto& occurrence, auto&& field) {
  field("span", occurrence.span);
  field("floating", occurrence.floating);
  field("title", occurrence.title);
}

void ForEachField(Is<Calendar> auto& calendar, auto&& field) {
  field("occurrences", calendar.occurrences);
  field("zone", calendar.zone);
}

void ForEachField(Is<FeedCopy> auto& copy, auto&& field) {
  field("name", copy.name);
  field("calendar", copy.calendar);
  field("failing_since", copy.failing_since);
  field("error", copy.error);
}

void ForEachField(Is<Cover> auto& cover, auto&& field) {
  field("id", cover.id);
  field("rotation", cover.rotation);
  field("member", cover.member);
  field("from", cover.from);
  field("until", cover.until);
  field("by", cover.by);
}

void ForEachField(Is<Covers> auto& covers, auto&& field) {
  field("last_id", covers.last_id);
  field("list", covers.list);
}

}  // namespace heartwatch
