#include "evaluator/incidents/outlook.h"

#include "evaluator/incidents/lifecycle.h"
#include "evaluator/incidents/route.h"

namespace heartwatch {

namespace {

Reach ReachOf(const Recipient& one, const std::string& agent, const Outbox& outbox) {
  if (one.state == PageState::kRefused) return Reach::kRefused;
  if (one.state == PageState::kQueued && outbox.HasTried(one.receiver, agent))
    return Reach::kRetrying;
  if (one.state <= PageState::kQueued) return Reach::kQueued;
  // A receiver that has taken an earlier page counts as reached, even if its reminder is postponed.
  return one.knows ? Reach::kDelivered : Reach::kPostponed;
}

// The earliest page that no step sends: a resend of a refused or postponed one, or worse news.
std::optional<NextPage> NextOwed(const Incident& incident, Time free_at) {
  const Ladder& ladder = incident.ladder;
  const Step* step = ladder.Current() != nullptr ? ladder.Current() : &ladder.steps->front();
  std::optional<NextPage> next;
  for (const Recipient& one : incident.recipients) {
    const bool worse = incident.worsened && one.IsTold() && one.turn != Turn::kRelieved;
    if (!worse && !one.owed) continue;
    const OwedPage owed = worse ? OwedPage{kAtOnce, one.urgency} : *one.owed;
    const Time at = std::max(owed.at, free_at);
    if (!next || at < next->at) next = {at, step, owed.reminder && one.IsTold(), owed.urgency};
    if (at == next->at) next->receivers.push_back(one.receiver);
  }
  return next;
}

std::optional<NextPage> NextOf(const Incident& incident, Time free_at, const Rotas& rotas,
                               const Clock& clock, Time now) {
  const Ladder& ladder = incident.ladder;
  std::optional<NextPage> next;
  const auto consider = [&](const Step& step, Time at, bool reminder) {
    at = std::max(at, free_at);
    if (step.hours && at != kNever)
      at = clock.FromWall(step.hours->NextOpen(clock.ToWall(at), rotas.calendars()));
    if (!step.Addressees().empty() && at < (next ? next->at : kNever))
      next = {at, &step, reminder, step.urgency};
  };
  // The end of an acknowledgement, or of flapping, reminds at once, whether or not a step repeats.
  const Time acknowledged_until = incident.acknowledged_until.value_or(kAtOnce);
  const Time settles_at = incident.phase == Phase::kFlapping ? incident.settles_at : kNever;
  const auto reminder_at = [&](Time at) {
    return std::min(acknowledged_until > now ? acknowledged_until : at, settles_at);
  };
  if (free_at == acknowledged_until) free_at = std::clamp(settles_at, now, free_at);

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
  std::optional<NextPage> owed = NextOwed(incident, free_at);
  return owed && owed->at < (next ? next->at : kNever) ? owed : next;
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
  const Time free_at = std::max({now, incident.acknowledged_until.value_or(kAtOnce),
                                 hold && hold->StopsSteps() ? hold->until : now});
  const Blame& blame = incident.blame;
  const bool waits = blame.on == Blame::On::kRecoveredCause || blame.on == Blame::On::kLateParent;
  if (!waits || incident.explained_in == 0) return NextOf(incident, free_at, rotas, clock, now);
  // The cause is back, so predict as if the incident stood alone once its time to report is over.
  Incident alone = incident;
  PlaceUnder(alone, nullptr, blame.until);
  return NextOf(alone, std::max(free_at, blame.until), rotas, clock, now);
}

}  // namespace heartwatch
