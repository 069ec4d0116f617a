#include "evaluator/incidents/outlook.h"

namespace heartwatch {

std::vector<Addressee> AddresseesOf(const Incident& incident, const Outbox& outbox) {
  std::vector<Addressee> all;
  // What is noted later overrides.
  const auto note = [&](const std::string& receiver, Reach reach) -> Addressee& {
    const auto known = std::ranges::find(all, receiver, &Addressee::receiver);
    Addressee& one = known == all.end() ? all.emplace_back(Addressee{receiver, reach, {}}) : *known;
    one.reach = reach;
    return one;
  };
  for (const Told& told : incident.told)
    note(told.receiver, Reach::kDelivered).paged_at = told.paged_at;
  for (const std::string& receiver : incident.tickets_waiting) note(receiver, Reach::kQueued);
  for (const std::string& receiver : incident.refused_by) note(receiver, Reach::kRefused);
  for (const Owed& owed : incident.owed) {
    // One that has taken an earlier page knows, whatever becomes of its reminder.
    if (owed.refused || FindTold(incident.told, owed.receiver) == nullptr)
      note(owed.receiver, owed.refused ? Reach::kRefused : Reach::kPostponed);
  }
  for (Addressee& one : all) {
    if (!outbox.HoldsPage(one.receiver, incident.agent())) continue;
    const bool tried = outbox.lanes().at(one.receiver).Attempts(incident.agent()).first > 0;
    one.reach = tried ? Reach::kRetrying : Reach::kQueued;
  }
  return all;
}

const Incident* AcknowledgedOne(const Incident& incident, const Incidents& incidents, Time now) {
  const Incident* one = &incident;
  while (one != nullptr && !(one->acknowledged_until > now)) one = incidents.Above(*one);
  return one;
}

std::optional<NextPage> NextPageOf(const Incident& incident, const std::optional<Hold>& hold,
                                   const Clock& clock, Time now) {
  const Ladder& ladder = incident.ladder;
  const Time acknowledged_until = incident.acknowledged_until.value_or(kAtOnce);
  const Time free_at =
      std::max({now, acknowledged_until, hold && hold->StopsSteps() ? hold->until : now});
  std::optional<NextPage> next;
  const auto consider = [&](const Step& step, Time at, bool reminder) {
    at = std::max(at, free_at);
    if (step.hours && at != kNever) at = clock.FromWall(step.hours->NextOpen(clock.ToWall(at)));
    if (!step.notify.empty() && at < (next ? next->at : kNever)) next = {at, &step, reminder};
  };
  // The end of an acknowledgement reminds at once, whether or not a step repeats.
  const auto reminder_at = [&](Time at) {
    return acknowledged_until > now ? acknowledged_until : at;
  };

  const auto left = std::span(*ladder.steps).subspan(ladder.next);
  for (const Step& step : left) {
    consider(step, Plus(std::max(ladder.step_at, free_at), step.after - left.front().after), false);
  }
  for (const Aside& aside : ladder.asides) {
    consider(ladder.steps->at(aside.step), reminder_at(aside.at), aside.fired);
  }
  if (const Step* current = ladder.Current()) {
    consider(*current, reminder_at(ladder.remind_at.value_or(kNever)), true);
  }
  return next;
}

}  // namespace heartwatch
