#include "evaluator/incidents/relief.h"

#include "evaluator/incidents/lifecycle.h"
#include "evaluator/incidents/route.h"

namespace heartwatch {
namespace {

bool IsComing(const Recipient& one) {
  return one.turn == Turn::kComing || one.turn == Turn::kBriefed;
}

bool GoesByShift(const Recipient& one) {
  return IsComing(one) || one.turn == Turn::kOnShift || one.turn == Turn::kStandby;
}

// When, and how urgently, the steps that have fired want one receiver paged.
struct WantedPage {
  Time at = kNever;  // When such a step's hours next open. kNever if no step names it.
  Urgency urgency = Urgency::kNormal;
};

WantedPage WantedPageOf(const std::string& receiver, const Ladder& ladder, const Pager& pager,
                        Time now) {
  WantedPage call;
  for (const Step* step : ladder.Fired()) {
    if (!Contains(pager.ReceiversOf(*step, now), receiver)) continue;
    const Time at = step->hours ? pager.NextOpen(*step->hours, now) : now;
    if (at < call.at) call = {at, step->urgency};
    if (at == call.at) call.urgency = std::max(call.urgency, step->urgency);
  }
  return call;
}

// The receivers that the fired steps name now, each with its highest urgency.
std::map<std::string, Urgency> ReachedBy(const Ladder& ladder, const Pager& pager, Time now) {
  std::map<std::string, Urgency> reached;
  for (const Step* step : ladder.Fired()) {
    for (const std::string& receiver : pager.ReceiversOf(*step, now))
      reached[receiver] = std::max(reached[receiver], step->urgency);
  }
  return reached;
}

// A step that has yet to fire counts too, as a ladder may have started over.
bool IsStillWanted(const std::string& receiver, const Ladder& ladder, const Pager& pager,
                   Time now) {
  const auto names_it = [&](const Step& step) { return Contains(step.notify, receiver); };
  return std::ranges::any_of(*ladder.steps, names_it) || pager.IsOnShift(ladder, receiver, now) ||
         WantedPageOf(receiver, ladder, pager, now).at != kNever;
}

void Relieve(Recipient& one) {
  one.turn = Turn::kRelieved;
  one.owed.reset();
  one.awaited = one.ahead = false;
}

// The ladder, moved to new `steps`. Those no later than the last step that fired count as passed.
Ladder CarriedOver(const Ladder& old, Escalation steps, Time now) {
  const std::vector<Step>& before = *old.steps;
  Ladder ladder = old;
  ladder.steps = std::move(steps);
  ladder.next = 0;
  ladder.deferred.clear();
  const std::vector<Step>& after = *ladder.steps;
  const Duration passed = std::max(before[std::max<size_t>(old.next, 1) - 1].after, after[0].after);
  for (; old.next > 0 && ladder.HasStepsLeft() && after[ladder.next].after <= passed;
       ++ladder.next) {
    const std::optional<Hours>& hours = after[ladder.next].hours;
    if (!hours) continue;
    const auto same = std::ranges::find_if(old.deferred, [&](const DeferredStep& waiting) {
      const Hours& its = before[waiting.step].hours.value();
      return its.name == hours->name && its.outside == hours->outside;
    });
    ladder.deferred.push_back(same != old.deferred.end()
                                  ? DeferredStep{ladder.next, same->fired, same->at}
                                  : DeferredStep{ladder.next, false, now});
  }
  if (ladder.HasStepsLeft() && old.step_at != kAtOnce)
    ladder.step_at +=
        after[ladder.next].after - before[std::min(old.next, before.size() - 1)].after;
  if (const Time was = old.remind_at.value_or(kNever); was > now) {
    ScheduleReminder(ladder, now);
    if (ladder.remind_at) ladder.remind_at = std::min(*ladder.remind_at, was);
  }
  return ladder;
}

}  // namespace

void FollowShifts(Incident& incident, const Pager& pager, Time now) {
  const Ladder& ladder = incident.ladder;
  if (!HasRotations(*ladder.steps) || !pager.KnowsShifts(ladder, now)) return;
  for (const Step* step : ladder.Fired()) {
    for (const std::string& receiver : pager.ReceiversOf(*step, now)) {
      if (!pager.IsOnShift(*step, receiver, now)) continue;
      Recipient& one = incident.RecipientNamed(receiver);
      if (one.turn != Turn::kOnShift && !IsComing(one)) one.turn = Turn::kComing;
    }
  }
  for (Recipient& one : incident.recipients) {
    if (!GoesByShift(one)) continue;
    if (!IsStillWanted(one.receiver, ladder, pager, now)) {
      Relieve(one);
    } else if (one.turn == Turn::kOnShift && !pager.IsOnShift(ladder, one.receiver, now)) {
      one.turn = Turn::kStandby;
    }
  }
}

void ChangeSteps(Incident& incident, Escalation steps, const Pager& pager, Time now) {
  const std::map<std::string, Urgency> before = ReachedBy(incident.ladder, pager, now);
  Ladder& ladder = incident.ladder = CarriedOver(incident.ladder, std::move(steps), now);
  const std::map<std::string, Urgency> after = ReachedBy(ladder, pager, now);
  for (const auto& [receiver, urgency] : after) {
    const auto old = before.find(receiver);
    // FollowShifts deals with those on call, once it knows who they are.
    const bool by_shift = pager.IsOnShift(ladder, receiver, now) && !pager.KnowsShifts(ladder, now);
    if (!by_shift && (old == before.end() || old->second < urgency))
      incident.RecipientNamed(receiver).turn = Turn::kComing;
  }
  for (Recipient& one : incident.recipients) {
    const bool by_steps = before.contains(one.receiver) || GoesByShift(one);
    if (!by_steps || after.contains(one.receiver) || pager.FollowsTenant(one.receiver)) continue;
    if (IsStillWanted(one.receiver, ladder, pager, now)) {
      one.ahead = true;
    } else {
      Relieve(one);
    }
  }
}

void UndoHandOver(Incident& incident, const std::string& receiver, const Pager& pager, Time now) {
  if (WantedPageOf(receiver, incident.ladder, pager, now).at == kNever) return;
  Recipient& one = incident.RecipientNamed(receiver);
  if (one.turn == Turn::kOnShift || one.turn == Turn::kFixed) one.turn = Turn::kComing;
}

NextRelief NextReliefOf(const Incident& incident, const Pager& pager, Time now) {
  NextRelief next;
  for (const Recipient& one : incident.recipients) {
    if (!IsComing(one)) continue;
    const Time at = WantedPageOf(one.receiver, incident.ladder, pager, now).at;
    next.hand_over_at = std::min(next.hand_over_at, at);
    if (one.turn == Turn::kComing) next.brief_at = std::min(next.brief_at, at);
  }
  return next;
}

void HandOver(Incident& incident, Pager& pager, Time now) {
  for (size_t i = 0; i < incident.recipients.size(); ++i) {
    const std::string receiver = incident.recipients[i].receiver;
    const WantedPage call = WantedPageOf(receiver, incident.ladder, pager, now);
    if (!IsComing(incident.recipients[i]) || call.at > now) continue;
    const bool covered = incident.AnyRecipient([&](const Recipient& other) {
      return other.knows && other.urgency >= call.urgency && !IsComing(other) &&
             pager.IsOnCall(incident, other.receiver);
    });
    pager.Page(incident, receiver, {Notice::kDown, call.urgency, kStillFresh, true}, now);
    const auto names_it = [&](const Step& step) {
      return Contains(pager.ReceiversOf(step, now), receiver);
    };
    if (incident.recipients[i].paged_at == now) PutOffReminders(incident.ladder, names_it, now);
    if (covered || !pager.Pages(receiver)) continue;
    // Nobody else on call has the page, so it must fall back if this receiver is dead.
    incident.recipients[i].awaited = true;
    incident.ladder.taken = false;
    ForgetFallBack(incident.ladder);
  }
  pager.ReviewAnswers(incident, now);
}

void Brief(Incident& incident, const Hold& hold, Pager& pager, Time now) {
  for (Recipient& one : incident.recipients) {
    if (one.turn != Turn::kComing ||
        WantedPageOf(one.receiver, incident.ladder, pager, now).at > now)
      continue;
    one.turn = Turn::kBriefed;
    pager.Brief(incident, one.receiver, hold, now);
  }
}

}  // namespace heartwatch
