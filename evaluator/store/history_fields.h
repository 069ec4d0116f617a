#pragma once

#include "evaluator/store/fields.h"

namespace heartwatch {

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
}

}  // namespace heartwatch
