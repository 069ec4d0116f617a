#include "evaluator/incidents/escalation.h"

namespace heartwatch {
namespace {

bool HasStepsLeft(const Incident& incident) { return incident.next_step < incident.steps->size(); }

const Step& LastFired(const Incident& incident) {
  return (*incident.steps)[incident.next_step - 1];
}

// When everyone who could still take the latest page counts as dead.
Time DeadAt(const Incident& incident, const Pager& pager, Time now) {
  if (!incident.unanswered || incident.fell_back) return kNever;
  Time dead = kAtOnce;
  for (const std::string& receiver : incident.awaiting) {
    dead = std::max(dead, pager.outbox().DeadAt(receiver, now));
  }
  return dead;
}

void PageAll(Incident& incident, const std::vector<std::string>& receivers, Notice notice,
             Pager& pager, Time now) {
  std::vector<std::string> awaiting;
  for (const std::string& receiver : receivers) {
    pager.Page(incident, receiver, notice, LastFired(incident).urgency, now);
    if (pager.Pages(receiver)) awaiting.push_back(receiver);
  }
  if (awaiting.empty()) return;  // Tickets neither take a page nor fail to.
  std::erase_if(awaiting,
                [&](const auto& name) { return !pager.config().receivers.contains(name); });
  incident.unanswered = true;
  incident.awaiting = std::move(awaiting);
}

void ScheduleReminder(Incident& incident, Time now) {
  incident.remind_at.reset();
  if (incident.next_step > 0 && LastFired(incident).repeat) {
    incident.remind_at = now + *LastFired(incident).repeat;
  }
}

// Later steps count from this one, so they keep their spacing however late or early it is.
void FireStep(Incident& incident, Pager& pager, Time now) {
  const Notice notice = incident.next_step++ == 0 ? Notice::kDown : Notice::kEscalation;
  const Step& step = LastFired(incident);
  PageAll(incident, step.notify, notice, pager, now);
  if (HasStepsLeft(incident)) {
    incident.step_at = now + ((*incident.steps)[incident.next_step].after - step.after);
  }
  ScheduleReminder(incident, now);
}

// The last step is dead too, so the page goes to everyone else.
void FallBack(Incident& incident, Pager& pager, Time now) {
  std::vector<std::string> others;
  for (const auto& entry : pager.config().receivers) {
    const std::string& name = entry.first;
    const auto told = std::ranges::find(incident.told, name, &Told::receiver);
    const bool took = told != incident.told.end() && told->took;
    const auto names_it = [&](const Step& step) { return Contains(step.notify, name); };
    const bool failed =
        names_it(LastFired(incident)) || (!took && std::ranges::any_of(*incident.steps, names_it));
    if (!entry.second->tenant_owned && !failed) others.push_back(name);
  }
  PageAll(incident, others, Notice::kEscalation, pager, now);
  incident.fell_back = true;
}

}  // namespace

void StartEscalation(Incident& incident, Escalation steps, Time now) {
  incident.steps = std::move(steps);
  incident.next_step = 0;
  incident.step_at = now + incident.steps->front().after;
  incident.remind_at.reset();
  incident.unanswered = incident.fell_back = false;
  incident.awaiting.clear();
}

Time Escalate(Incident& incident, Pager& pager, Time now) {
  if (incident.acknowledged_until) {
    if (now < *incident.acknowledged_until) return *incident.acknowledged_until;
    incident.acknowledged_until.reset();
    incident.remind_at = now;
  }
  while (HasStepsLeft(incident) &&
         now >= std::min(incident.step_at, DeadAt(incident, pager, now))) {
    FireStep(incident, pager, now);
  }
  if (now >= DeadAt(incident, pager, now)) FallBack(incident, pager, now);
  if (now >= incident.remind_at.value_or(kNever)) {
    if (incident.next_step > 0) pager.Remind(incident, LastFired(incident), now);
    ScheduleReminder(incident, now);
  }
  return std::min({HasStepsLeft(incident) ? incident.step_at : kNever, DeadAt(incident, pager, now),
                   incident.remind_at.value_or(kNever)});
}

bool EscalationIsOver(const Incident& incident) {
  return !HasStepsLeft(incident) && (!incident.unanswered || incident.fell_back);
}

}  // namespace heartwatch
