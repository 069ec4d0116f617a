#include "evaluator/incidents/lifecycle.h"

#include "evaluator/policy/pushes.h"
#include "evaluator/policy/schedule.h"

namespace heartwatch {
namespace {

// Long enough for one more try of a page that was refused.
constexpr Duration kTimeForFallBack = 10s;

bool AwaitsLogs(const Recipient& recipient) { return recipient.state == PageState::kAwaitingLogs; }

}  // namespace

Incident OpenIncident(const Event& down, const Agent& agent, Time now) {
  Incident incident;
  incident.opened = down;
  incident.labels = LabelsOf(agent);
  incident.changed_at = now;
  const Escalation& steps = agent.settings->escalation;
  StartOver(incident, steps, now + steps->front().after);
  return incident;
}

void Flap(Incident& incident, const FlapSpans& spans, Time now) {
  incident.phase = Phase::kFlapping;
  incident.changed_at = now;
  incident.settles_at = now + spans.down;
  incident.recovered.reset();
}

void ComeUp(Incident& incident, const Event& recovered, const FlapSpans& spans, Time now) {
  incident.settles_at = incident.IsFlapping() ? now + spans.up : now;
  incident.phase = incident.IsFlapping() ? Phase::kSteadying : Phase::kRecovered;
  incident.changed_at = now;
  incident.recovered = recovered;
}

// An acknowledgement ends here: it was given for flapping, not for a lasting outage.
void StayDown(Incident& incident, Time now) {
  incident.phase = Phase::kDown;
  EndAcknowledgement(incident, now);
  RemindAtOnce(incident.ladder, now);
}

void PlaceUnder(Incident& incident, const Incident* cause, Time now) {
  const int64_t before = std::exchange(incident.explained_in, cause != nullptr ? cause->id() : 0);
  incident.explained_by = cause != nullptr ? cause->agent() : "";
  if (before == 0 || before == incident.explained_in) return;
  incident.tenants_told = false;
  incident.changed_at = now;
  if (!incident.ladder.shared) return;
  // The wait before the first step has been served.
  StartOver(incident, incident.ladder.steps, incident.acknowledged_until.value_or(now));
  // Receivers that were told directly need no second page, unless the incident is now the agent's
  // own fault for the first time.
  for (Recipient& recipient : incident.recipients)
    recipient.ahead = cause != nullptr || incident.worst != Rank::kNone;
}

std::optional<Reason> Rerank(Incident& incident, const Agent& agent) {
  Reasons reasons = incident.OwnReasons(agent);
  const bool first = incident.worst == Rank::kNone;
  const bool silence_is_expected = !first && (agent.stopped || incident.stop == Stop::kRan);
  const bool unsettled = incident.blame.on == Blame::On::kNothing;
  if (silence_is_expected || unsettled) reasons = reasons.Without(kAbsences);
  const std::optional<Reason> reason = WorstOf(agent, reasons);
  if (!reason || RankOf(agent, *reason) <= incident.worst) return std::nullopt;
  incident.worst = RankOf(agent, *reason);
  return first ? std::nullopt : reason;
}

void Worsen(Incident& incident, const Event& worsened, Time now) {
  EndAcknowledgement(incident, now);
  incident.changed_at = now;
  incident.worsened = worsened;
}

void Acknowledge(Incident& incident, Duration length, Time now) {
  incident.acknowledged_until = now + length;
  incident.ladder.step_at = std::max(incident.ladder.step_at, now) + length;
  incident.worsened.reset();
}

void EndAcknowledgement(Incident& incident, Time now) {
  const Time until = std::exchange(incident.acknowledged_until, std::nullopt).value_or(now);
  if (until > now && incident.ladder.step_at != kAtOnce) incident.ladder.step_at -= until - now;
}

void NoteHold(Incident& incident, const std::optional<Hold>& hold, Time wall) {
  constexpr size_t kMostKept = 8;
  std::vector<PastHold>& held = incident.held;
  if (!held.empty() && !held.back().until) {
    if (hold && held.back().by == hold->by && held.back().cause == hold->cause) return;
    held.back().until = wall;
    if (held.back().from == wall) held.pop_back();
  }
  if (!hold) return;
  // Keep the first hold, which says why the first page waited.
  if (held.size() == kMostKept) held.erase(held.begin() + 1);
  held.push_back({hold->by, hold->cause, wall});
}

void Climb(Ladder& ladder, Time now) {
  const Step& step = ladder.steps->at(ladder.next);
  if (step.hours) ladder.deferred.push_back({ladder.next, false, now});
  ++ladder.next;
  if (ladder.HasStepsLeft())
    ladder.step_at = now + (ladder.steps->at(ladder.next).after - step.after);
  if (!step.hours) ScheduleReminder(ladder, now);
}

void ScheduleReminder(Ladder& ladder, Time now) {
  const Step* step = ladder.Current();
  ladder.remind_at.reset();
  if (step != nullptr && step->repeat) ladder.remind_at = now + *step->repeat;
}

void RemindAtOnce(Ladder& ladder, Time now) {
  ladder.remind_at = now;
  for (DeferredStep& waiting : ladder.deferred) waiting.at = std::min(waiting.at, now);
}

void PutOffReminders(Ladder& ladder, absl::FunctionRef<bool(const Step&)> applies_to, Time now) {
  const auto reminds = [&](const Step* step) {
    return step != nullptr && step->repeat && applies_to(*step);
  };
  if (reminds(ladder.Current())) ScheduleReminder(ladder, now);
  for (DeferredStep& waiting : ladder.deferred) {
    const Step& step = ladder.steps->at(waiting.step);
    if (waiting.fired && reminds(&step)) waiting.at = now + step.repeat.value();
  }
}

NextDeferred NextDeferredOf(const Ladder& ladder, const Calendars& calendars, const Clock& clock,
                            Time now) {
  NextDeferred next;
  for (size_t index = 0; index < ladder.deferred.size(); ++index) {
    const DeferredStep& waiting = ladder.deferred[index];
    if (waiting.at == kNever) continue;
    const Time opens = ladder.steps->at(waiting.step)
                           .hours.value()
                           .NextOpen(clock.ToWall(std::max(waiting.at, now)), calendars);
    if (opens != kNever && clock.FromWall(opens) < next.at) next = {index, clock.FromWall(opens)};
  }
  return next;
}

void ForgetFallBack(Ladder& ladder) {
  ladder.fell_back_at.reset();
  ladder.circles_tried = 0;
}

void StopAwaiting(Incident& incident) {
  ForgetFallBack(incident.ladder);
  for (Recipient& recipient : incident.recipients) recipient.awaited = false;
}

void StartOver(Incident& incident, Escalation steps, Time at) {
  StopAwaiting(incident);
  incident.ladder = {};
  incident.ladder.steps = std::move(steps);
  incident.ladder.step_at = at;
}

bool MayBeTrouble(const Incident& incident, const std::optional<Hold>& hold) {
  // A failing page about heartwatch's own delivery trouble must not prolong that trouble.
  return incident.IsDown() && !hold &&
         (incident.agent() != kSelfId || incident.worst == Rank::kCutOff);
}

Time UndeliveredAt(const Incident& incident, const std::optional<Hold>& hold) {
  if (!MayBeTrouble(incident, hold) || incident.ladder.taken) return kNever;
  return Plus(incident.ladder.fell_back_at.value_or(kNever), kTimeForFallBack);
}

Time NextPageAfterGaps(const Incident& incident, const NextDeferred& deferred, Time hand_over_at,
                       const Agent& agent, const Gaps& gaps, Time now) {
  const Ladder& ladder = incident.ladder;
  // A hand-over that is due has no time of its own. Its wait must not move with `now`.
  if (hand_over_at <= now && !gaps.all().empty())
    hand_over_at = std::max(incident.changed_at, gaps.all().back().ended);
  Time due = std::min({ladder.HasStepsLeft() ? ladder.step_at : kNever,
                       ladder.remind_at.value_or(kNever), hand_over_at});
  due = std::min(due, deferred.at > now ? deferred.at : ladder.deferred[deferred.index].at);
  for (const Recipient& one : incident.recipients)
    due = std::min(due, one.owed ? one.owed->at : kNever);
  if (due == kAtOnce) return due;
  due = incident.worsened ? incident.held_until : std::max(due, incident.held_until);
  if (due == kNever) return kAtOnce;

  // The wait starts no earlier than going down or getting worse, which had its own allowance.
  const Duration longest = std::min(NextReport(agent).allowance, kBriefWait);
  const Time from =
      std::max({agent.LastHeard(), incident.changed_at <= due ? incident.changed_at : kAtOnce,
                due - longest});
  // After a brief gap, such as a quick restart, the wait would be too short to see a report.
  const Duration away = gaps.AwaySince(from);
  return away < longest / 4 ? due : Deadline({from, due, std::min(longest, away)}, gaps);
}

Time ArchivableAt(const Incident& incident, const Agent& agent) {
  const std::optional<Duration> after = agent.settings->ArchiveAfter();
  const Ladder& ladder = incident.ladder;
  const auto has_yet_to_hear = [](const Recipient& one) {
    return one.owed || one.state == PageState::kQueued;
  };
  const bool exhausted =
      !incident.blame.IsElsewhere() && !ladder.HasStepsLeft() &&
      std::ranges::all_of(ladder.deferred, &DeferredStep::fired) &&
      (!incident.IsUnanswered() || (ladder.taken && ladder.fell_back_at)) &&
      (incident.AnyRecipient(&Recipient::knows) || !incident.AnyRecipient(has_yet_to_hear));
  return after && exhausted ? std::max(incident.changed_at, incident.answered_at) + *after : kNever;
}

Due NextDuty(const Incident& incident, const Circumstances& circumstances, Time now) {
  Due next;
  const auto consider = [&](Duty duty, bool applies, Time at) {
    if (applies && std::max(at, now) < next.at) next = {duty, std::max(at, now)};
  };
  const Ladder& ladder = incident.ladder;
  const std::optional<Hold>& hold = circumstances.hold;
  const bool down = incident.IsDown();
  const bool free = down && !(hold && hold->StopsSteps());
  // An acknowledgement does not hold messages to tenants.
  const bool tenants_free = free || (down && hold->by == Hold::By::kAcknowledgement);
  const bool hushed = down && hold && hold->Hushes();
  const Time dead_at =
      incident.IsUnanswered() && !ladder.fell_back_at ? circumstances.dead_at : kNever;
  const auto after_gaps = [&](Time at) { return std::max(at, circumstances.after_gaps); };
  const Time soon = now + 1ms;

  consider(Duty::kClose, !down, incident.settles_at);
  consider(Duty::kStayDown, incident.phase == Phase::kFlapping && circumstances.own,
           incident.settles_at);
  consider(Duty::kOutliveAcknowledgement, down, incident.acknowledged_until.value_or(kNever));
  consider(Duty::kTellWorse, free && incident.worsened, after_gaps(now));
  consider(Duty::kFireDeferred, free, after_gaps(circumstances.deferred_at));
  consider(Duty::kFireStep, free && ladder.HasStepsLeft(),
           std::min(after_gaps(ladder.step_at), dead_at));
  consider(Duty::kHandOver, free, after_gaps(circumstances.hand_over_at));
  consider(Duty::kBrief, hushed, circumstances.brief_at);
  consider(Duty::kFallBack, free, dead_at);
  consider(Duty::kRemind, free, after_gaps(ladder.remind_at.value_or(kNever)));
  // Resends come after the other pages, since any of those makes a resend needless.
  for (const Recipient& one : incident.recipients)
    consider(Duty::kResend, free, one.owed ? after_gaps(one.owed->at) : kNever);
  consider(Duty::kTellTenants, tenants_free && !incident.tenants_told,
           incident.worsened ? after_gaps(now) : now);
  consider(Duty::kOpenTickets, incident.AnyRecipient(AwaitsLogs), circumstances.logs_until);
  consider(Duty::kLookAgain, down && hold, std::max(soon, hold ? hold->until : kNever));
  consider(Duty::kLookAgain, incident.blame.IsElsewhere(), std::max(soon, incident.blame.until));
  consider(Duty::kLookAgain, down, std::max(soon, circumstances.next_shift));
  consider(Duty::kLookAgain, circumstances.archivable_at > now, circumstances.archivable_at);
  return next;
}

}  // namespace heartwatch
