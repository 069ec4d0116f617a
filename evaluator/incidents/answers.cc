// The part of Pager that follows what becomes of each page.

#include "evaluator/incidents/lifecycle.h"
#include "evaluator/incidents/pager.h"

namespace heartwatch {
namespace {

bool IsRelieved(const Incident& incident, const std::string& receiver) {
  const Recipient* recipient = incident.FindRecipient(receiver);
  return recipient != nullptr && recipient->turn == Turn::kRelieved;
}

PageUpdate UpdateOf(const Notification& page, PageState state) {
  return {state, page.urgency, page.notice == Notice::kReminder};
}

}  // namespace

bool Pager::Pages(const std::string& receiver) const {
  const Receiver* known = config_->FindReceiver(receiver);
  return known == nullptr || known->pages();
}

bool Pager::FollowsTenant(const std::string& receiver) const {
  const Receiver* known = config_->FindReceiver(receiver);
  return known != nullptr && known->follows_tenant;
}

bool Pager::IsOnCall(const Incident& incident, const std::string& name) const {
  const Receiver* receiver = config_->FindReceiver(name);
  return receiver != nullptr && receiver->pages() && !IsRelieved(incident, name) &&
         (!receiver->follows_tenant || Notifies(*incident.ladder.steps, name));
}

bool Pager::IsCovered(const Incident& incident, Urgency urgency) const {
  return incident.AnyRecipient([&](const Recipient& one) {
    return one.knows && one.urgency >= urgency && IsOnCall(incident, one.receiver);
  });
}

bool Pager::HasPagedAnyone(const Incident& incident) const {
  return incident.AnyRecipient([&](const Recipient& one) {
    const Receiver* receiver = config_->FindReceiver(one.receiver);
    if (receiver == nullptr) return one.knows;
    const auto counts = [&](const Recipient* page) {
      return page != nullptr && ((page->IsTold() && IsOnCall(incident, one.receiver)) ||
                                 (page->knows && one.turn == Turn::kRelieved));
    };
    return counts(&one) || counts(SentFor(incident, *receiver).FindRecipient(one.receiver));
  });
}

void Pager::Heard(Incident& incident, const Notification& page, const Outcome& outcome,
                  Time now) const {
  const bool taken = outcome.result == Result::kDelivered;
  Recipient& recipient = incident.RecipientNamed(page.receiver);
  if (page.notice == Notice::kHeld) {
    recipient.took_briefing |= taken;
    if (!taken) recipient.briefed_at.reset();
    return;
  }
  PageUpdate update = UpdateOf(page, taken ? PageState::kTaken : PageState::kRefused);
  update.more_queued = outbox_.HoldsPage(page.receiver, incident.agent());
  update.handle = outcome.handle;
  if (taken && !recipient.knows) incident.answered_at = now;
  Transition(recipient, update, now);
  incident.ladder.taken |= taken && !update.more_queued && IsOnCall(incident, page.receiver);
  ReviewAnswers(incident, now);
}

bool Pager::Postpones(const Incident& incident, const Notification& page,
                      const std::optional<Hold>& hold) const {
  if (!Pages(page.receiver)) return false;
  const bool acknowledged = hold && hold->by == Hold::By::kAcknowledgement;
  if (hold && hold->Silences()) return true;
  if (IsRelieved(incident, page.receiver))
    return acknowledged || (incident.ladder.taken && IsCovered(incident, page.urgency));
  return acknowledged && IsOnCall(incident, page.receiver);
}

void Pager::Postpone(Incident& incident, const Notification& page, bool maybe_taken, Time now) {
  PageUpdate update = UpdateOf(page, PageState::kPostponed);
  update.maybe_taken = maybe_taken;
  Transition(incident.RecipientNamed(page.receiver), update, now);
}

void Pager::Resend(Incident& incident, Time now) {
  for (Recipient& recipient : incident.recipients) {
    if (!recipient.owed || now < recipient.owed->at) continue;
    const OwedPage owed = *std::exchange(recipient.owed, std::nullopt);
    const Receiver* receiver = config_->FindReceiver(recipient.receiver);
    if (receiver == nullptr) continue;

    const bool refused = recipient.state == PageState::kRefused;
    const bool overdue = refused || recipient.state == PageState::kPostponed;
    const bool covered = !refused && IsCovered(incident, owed.urgency);
    // The page may have been postponed with news of something worse, which has ended since.
    const Agent& agent = fleet_.Get(incident.agent());
    const std::optional<Reason> worst = WorstOf(agent, incident.OwnReasons(agent));
    const bool eased =
        !refused && recipient.knows && worst && RankOf(agent, *worst) < incident.worst;
    const PageRequest request{
        (owed.reminder || eased) && recipient.IsTold() ? Notice::kReminder : Notice::kDown,
        owed.urgency};
    const Incident& cause = SentFor(incident, *receiver);
    if (&cause == &incident || receiver->follows_tenant || !MayHearOf(*receiver, cause)) {
      Tell(incident, *receiver, request, now);
    } else {
      Relay(incident, *table_.Edit(cause.id()), *receiver, request, now);
    }
    if (!IsOnCall(incident, receiver->name)) continue;
    recipient.awaited |= !covered;
    if (overdue) ScheduleReminder(incident.ladder, now);
  }
  ReviewAnswers(incident, now);
}

Pager::Awaited Pager::PageAwaitedFrom(const Incident& incident, const Recipient& recipient) const {
  const Receiver* receiver =
      recipient.awaited ? config_->FindReceiver(recipient.receiver) : nullptr;
  if (receiver == nullptr) return {};
  const Incident& sent_for = SentFor(incident, *receiver);
  const Recipient* page = sent_for.FindRecipient(recipient.receiver);
  if (page == nullptr) return {};
  // A receiver that may not know of the cause got this agent's own page in its place.
  if (page->state == PageState::kToldOfAnother && recipient.state != PageState::kUnsent)
    return {&incident, recipient.state};
  return {&sent_for, page->state};
}

void Pager::ReviewAnswers(Incident& incident, Time now) const {
  const auto any_awaited_is = [&](PageState state) {
    return incident.AnyRecipient(
        [&](const Recipient& one) { return PageAwaitedFrom(incident, one).state == state; });
  };
  const bool taken = any_awaited_is(PageState::kTaken) || any_awaited_is(PageState::kToldOfAnother);
  incident.ladder.taken |= taken;
  // A postponed page has not failed, so the wait ends. Resend begins it again.
  if (taken || (any_awaited_is(PageState::kPostponed) && !any_awaited_is(PageState::kQueued))) {
    StopAwaiting(incident);
    incident.answered_at = now;
  }

  // A refused page is retried for someone on call only until anyone on call has answered. For a
  // tenant it is retried until that receiver itself has taken one.
  for (Recipient& one : incident.recipients) {
    if (one.turn == Turn::kRelieved) one.owed.reset();
    if (one.state != PageState::kRefused) continue;
    const bool wanted = IsOnCall(incident, one.receiver) ? incident.IsUnanswered()
                                                         : Pages(one.receiver) && !one.knows;
    if (!wanted) one.owed.reset();
  }
}

Time Pager::DeadAt(const Incident& incident, Time now) const {
  Time dead = kAtOnce;
  for (const Recipient& one : incident.recipients) {
    const Awaited page = PageAwaitedFrom(incident, one);
    if (page.state == PageState::kQueued)
      dead = std::max(dead, outbox_.DeadAt(one.receiver, page.incident->agent(), now));
  }
  return dead;
}

Time Pager::DeadAt(const Incident& incident, const Recipient& recipient, Time now) const {
  const Receiver* receiver = config_->FindReceiver(recipient.receiver);
  const bool falls_back = incident.IsUnanswered() && !incident.ladder.taken;
  if (receiver == nullptr || !receiver->pages() || falls_back) return kNever;
  const bool queued = recipient.state == PageState::kQueued;
  return std::min(DeadByRefusalAt(recipient),
                  queued ? outbox_.DeadAt(recipient.receiver, incident.agent(), now) : kNever);
}

}  // namespace heartwatch
