#include "evaluator/incidents/escalation.h"

#include "evaluator/incidents/lifecycle.h"

namespace heartwatch {
namespace {

void PageAll(Incident& incident, const std::vector<std::string>& receivers,
             const PageRequest& request, Pager& pager, Time now) {
  incident.ladder.shared |= !incident.explained_by.empty();
  // A step of tickets alone answers nothing, so the wait for the earlier page goes on.
  const auto pages = [&](const std::string& receiver) { return pager.Pages(receiver); };
  if (std::ranges::any_of(receivers, pages)) StopAwaiting(incident);
  for (const std::string& receiver : receivers) {
    pager.Page(incident, receiver, request, now);
    incident.RecipientNamed(receiver).awaited = pages(receiver);
  }
  pager.ReviewAnswers(incident, now);
}

void RemindOf(Incident& incident, const Step& step, Pager& pager, Time now) {
  const std::vector<std::string> named = pager.ReceiversOf(step, now);
  std::vector<std::string> in_step;
  std::vector<std::string> others;  // Reminded instead if all the step's receivers have refused.
  for (const Recipient& one : incident.recipients) {
    const Receiver* receiver = pager.config().FindReceiver(one.receiver);
    if (!one.IsTold() || receiver == nullptr || !receiver->pages()) continue;
    if (Contains(named, one.receiver)) in_step.push_back(one.receiver);
    if (!receiver->follows_tenant && one.turn < Turn::kRelieved) others.push_back(one.receiver);
  }
  // Add the rotations' current members who have not been paged yet.
  std::ranges::copy_if(named, std::back_inserter(in_step), [&](const std::string& name) {
    const Recipient* one = incident.FindRecipient(name);
    return !Contains(step.notify, name) && (one == nullptr || one->state == PageState::kUnsent);
  });
  // Under a cause, the record of who was told is in the cause's incident, so ask for them all.
  if (!incident.explained_by.empty()) in_step = named;
  for (const std::string& receiver : in_step.empty() ? others : in_step) {
    pager.Page(incident, receiver, {Notice::kReminder, step.urgency, step.repeat}, now);
  }
}

// Whether the recipient has been sent a page that it has not taken.
bool IsFailing(const Recipient& recipient) {
  return recipient.awaited || recipient.owed ||
         (recipient.state == PageState::kQueued && !recipient.knows);
}

PageRequest RequestOf(const Ladder& ladder, const Step& step, bool first) {
  const bool opens = first && step.after == ladder.steps->front().after;
  return {opens ? Notice::kDown : Notice::kEscalation, step.urgency};
}

}  // namespace

void FireStep(Incident& incident, Pager& pager, Time now) {
  Ladder& ladder = incident.ladder;
  const Step& step = ladder.steps->at(ladder.next);
  const PageRequest request = RequestOf(ladder, step, ladder.Current() == nullptr);
  Climb(ladder, now);
  if (!step.hours) PageAll(incident, pager.ReceiversOf(step, now), request, pager, now);
}

void FireDeferred(Incident& incident, size_t index, Pager& pager, Time now) {
  DeferredStep& waiting = incident.ladder.deferred.at(index);
  const Step& step = incident.ladder.steps->at(waiting.step);
  waiting.at = step.repeat ? now + *step.repeat : kNever;
  if (std::exchange(waiting.fired, true)) return RemindOf(incident, step, pager, now);
  PageAll(incident, pager.ReceiversOf(step, now), RequestOf(incident.ladder, step, true), pager,
          now);
}

void FallBack(Incident& incident, Pager& pager, Time now) {
  Ladder& ladder = incident.ladder;
  Circles circles = ladder.taken ? Circles() : pager.CirclesOf(incident);
  for (std::vector<std::string>& circle : circles) {
    std::erase_if(circle, [&](const std::string& name) {
      const Recipient* recipient = incident.FindRecipient(name);
      return recipient != nullptr && IsFailing(*recipient);
    });
  }
  const auto first_from = [&](size_t index) {
    while (index < circles.size() && circles[index].empty()) ++index;
    return index;
  };
  size_t next = first_from(ladder.circles_tried);
  if (next < circles.size()) {
    const PageRequest request{Notice::kEscalation, ladder.steps->back().urgency};
    PageAll(incident, circles[next++], request, pager, now);
    PutOffReminders(
        ladder, [](const Step&) { return true; }, now);
  }
  if (!incident.IsUnanswered()) return;

  // From here on, an answer from anyone on call will do.
  ladder.circles_tried = first_from(next);
  if (ladder.circles_tried == circles.size()) ladder.fell_back_at = now;
  for (Recipient& one : incident.recipients)
    one.awaited |= one.state == PageState::kQueued && pager.IsOnCall(incident, one.receiver);
}

void Remind(Incident& incident, Pager& pager, Time now) {
  ScheduleReminder(incident.ladder, now);
  if (const Step* step = incident.ladder.Current()) RemindOf(incident, *step, pager, now);
}

}  // namespace heartwatch
