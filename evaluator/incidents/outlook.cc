#include "evaluator/incidents/outlook.h"

#include "evaluator/incidents/route.h"

namespace heartwatch {

namespace {

Reach ReachOf(const Recipient& one, const std::string& agent, const Outbox& outbox) {
  if (one.state == PageState::kRefused) return Reach::kRefused;
  if (one.state == PageState::kQueued && outbox.HasTried(one.receiver, agent))
    return Reach::kRetrying;
  if (one.state <= PageState::kQueued) return Reach::kQueued;
  // One that has taken an earlier page knows, whatever becomes of its reminder.
  return one.knows ? Reach::kDelivered : Reach::kPostponed;
}

}  // namespace

std::vector<Addressee> AddresseesOf(const Incident& incident, const Outbox& outbox) {
  std::vector<Addressee> all;
  for (const Recipient& one : incident.recipients) {
    if (one.state < PageState::kAwaitingLogs) continue;
    all.push_back({one.receiver, ReachOf(one, incident.agent(), outbox),
                   one.IsTold() ? std::optional(one.paged_at) : std::nullopt});
  }
  return all;
}

const Incident* AcknowledgedOne(const Incident& incident, const Incidents& incidents, Time now) {
  const Incident* one = &incident;
  while (one != nullptr && !(one->acknowledged_until > now)) one = incidents.Above(*one);
  return one;
}

std::optional<NextPage> NextPageOf(const Incident& incident, const std::optional<Hold>& hold,
                                   const Rotas& rotas, const Clock& clock, Time now) {
  const Ladder& ladder = incident.ladder;
  const Time acknowledged_until = incident.acknowledged_until.value_or(kAtOnce);
  const Time free_at =
      std::max({now, acknowledged_until, hold && hold->StopsSteps() ? hold->until : now});
  std::optional<NextPage> next;
  const auto consider = [&](const Step& step, Time at, bool reminder) {
    at = std::max(at, free_at);
    if (step.hours && at != kNever)
      at = clock.FromWall(step.hours->NextOpen(clock.ToWall(at), rotas.calendars()));
    if (!step.Addressees().empty() && at < (next ? next->at : kNever)) next = {at, &step, reminder};
  };
  // The end of an acknowledgement reminds at once, whether or not a step repeats.
  const auto reminder_at = [&](Time at) {
    return acknowledged_until > now ? acknowledged_until : at;
  };

  const auto left = std::span(*ladder.steps).subspan(ladder.next);
  for (const Step& step : left) {
    consider(step, Plus(std::max(ladder.step_at, free_at), step.after - left.front().after), false);
  }
  for (const DeferredStep& waiting : ladder.deferred) {
    consider(ladder.steps->at(waiting.step), reminder_at(waiting.at), waiting.fired);
  }
  if (const Step* current = ladder.Current()) {
    consider(*current, reminder_at(ladder.remind_at.value_or(kNever)), true);
  }
  if (next) next->receivers = ReceiversOf(*next->step, rotas, clock.ToWall(next->at));
  return next;
}

}  // namespace heartwatch
