#pragma once

#include "evaluator/incidents/incident.h"
#include "evaluator/outbox/notification_fields.h"

namespace heartwatch {

void ForEachField(Is<Hours> auto& hours, auto&& field) {
  field("name", hours.name);
  field("days", hours.days);
  field("from", hours.from);
  field("until", hours.until);
  field("zone", hours.zone);
  field("outside", hours.outside);
  field("except", hours.except);
}

void ForEachField(Is<RotationRef> auto& rotation, auto&& field) {
  field("name", rotation.name);
  field("next", rotation.next);
  field("receivers", rotation.receivers);
}

void ForEachField(Is<Step> auto& step, auto&& field) {
  field("after", step.after);
  field("notify", step.notify);
  field("urgency", step.urgency);
  field("repeat", step.repeat);
  field("hours", step.hours);
  field("rotations", step.rotations);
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
  field("turn", recipient.turn);
  field("briefed_at", recipient.briefed_at);
  field("took_briefing", recipient.took_briefing);
}

void ForEachField(Is<ForeignPage> auto& page, auto&& field) {
  field("receiver", page.receiver);
  field("incident", page.incident);
  field("since", page.since);
  field("handle", page.handle);
  field("paged_at", page.paged_at);
}

void ForEachField(Is<EmergencyPage> auto& ring, auto&& field) {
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
  field("taken", ladder.taken);
  field("circles_tried", ladder.circles_tried);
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
  field("held", incident.held);
  field("answered_at", incident.answered_at);
  field("acknowledged_until", incident.acknowledged_until);
  field("acknowledgement", incident.acknowledgement);
  field("recipients", incident.recipients);
  field("tenants_told", incident.tenants_told);
  field("rings", incident.rings);
  field("foreign_pages", incident.foreign_pages);
  field("logs", incident.logs);
  field("stop", incident.stop);
}

}  // namespace heartwatch
