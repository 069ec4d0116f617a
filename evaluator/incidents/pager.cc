#include "evaluator/incidents/pager.h"

#include "evaluator/incidents/lifecycle.h"
#include "evaluator/incidents/waiting.h"
#include "evaluator/policy/schedule.h"

namespace heartwatch {
namespace {

// However many jobs miss their runs behind a cause, it is paged again at most this often.
constexpr Duration kMissedRunsEvery = 1h;

// Frequent jobs are left out: they miss a run in every outage, and make up for it soon afterwards.
bool HasMissedRareRun(const Agent& agent, const Clock& clock) {
  return HasMissedRun(agent) && agent.due != kNever &&
         PeriodFrom(agent, agent.due, clock) > kBriefWait;
}

}  // namespace

const Incident& Pager::SentFor(const Incident& incident, const Receiver& receiver) const {
  const Incident* cause = table_.OfAgent(incident.explained_by);
  return cause == nullptr || receiver.can.hears_every_agent ? incident : *cause;
}

void Pager::Page(Incident& incident, const std::string& name, const PageRequest& request,
                 Time now) {
  Recipient& recipient = incident.RecipientNamed(name);
  recipient.turn = TurnOf(incident.ladder, name, now);
  const Receiver* receiver = config_->FindReceiver(name);
  if (receiver == nullptr) return;
  if (const Incident& cause = SentFor(incident, *receiver); &cause != &incident) {
    return Relay(incident, *table_.Edit(cause.id()), *receiver, request, now);
  }
  const bool fresh = request.handed_over && recipient.HasLatestPage() &&
                     recipient.paged_at >= incident.changed_at &&
                     now < recipient.paged_at + kStillFresh;
  const bool ahead = std::exchange(recipient.ahead, false) && !request.handed_over;
  const bool said_already =
      (fresh || ahead) && recipient.IsTold() && request.urgency <= recipient.urgency;
  if (!said_already) Tell(incident, *receiver, request, now);
}

void Pager::Relay(Incident& incident, Incident& cause, const Receiver& receiver,
                  PageRequest request, Time now) {
  Recipient& recipient = cause.RecipientNamed(receiver.name);
  const bool has_been_away = IsOffCall(recipient, now) && now >= recipient.paged_at + kStillFresh;
  const bool by_shift = incident.RecipientNamed(receiver.name).turn == Turn::kOnShift;
  if (recipient.turn >= Turn::kRelieved || (recipient.turn == Turn::kFixed && !recipient.IsTold()))
    recipient.turn = by_shift ? Turn::kVisiting : Turn::kFixed;
  const bool told =
      (recipient.IsTold() || recipient.state == PageState::kToldOfAnother) && !has_been_away;
  const bool may_know = recipient.IsTold() || MayHearOf(receiver, cause);
  if (told && request.urgency <= recipient.urgency &&
      (!request.repeat || now < recipient.paged_at + *request.repeat)) {
    if (!HasMissedRareRun(fleet_.Get(incident.agent()), fleet_.clock())) return;
    if (!may_know && !incident.RecipientNamed(receiver.name).IsTold())
      return Tell(incident, receiver, request, now);
    if (may_know && receiver.pages() && recipient.paged_at < cause.missed_news_at) {
      OweReminder(recipient, recipient.paged_at + kMissedRunsEvery);
      table_.SetTimer(cause, now);
    }
    return;
  }
  if (!may_know) {
    Transition(recipient, {PageState::kToldOfAnother, request.urgency}, now);
    return Tell(incident, receiver, request, now);
  }
  if (!recipient.IsTold()) request.notice = Notice::kDown;
  Tell(cause, receiver, request, now, incident.agent());
  recipient.awaited |= IsOnCall(cause, receiver.name) && !cause.AnyRecipient(&Recipient::knows);
  table_.SetTimer(cause, now);
}

void Pager::Tell(Incident& incident, const Receiver& receiver, PageRequest request, Time now,
                 const std::string& for_agent) {
  Recipient& recipient = incident.RecipientNamed(receiver.name);
  if (!receiver.pages()) {
    if (!recipient.IsTold()) Transition(recipient, {PageState::kAwaitingLogs}, now);
    return;
  }
  // A reminder adds nothing to a page that is still waiting.
  if (request.notice == Notice::kReminder && recipient.state == PageState::kQueued) return;
  if (request.notice == Notice::kDown && recipient.IsTold() && !request.handed_over)
    request.notice = Notice::kEscalation;

  Transition(recipient, {PageState::kQueued, request.urgency}, now);
  recipient.ahead = !for_agent.empty();
  Notification page = Compose(incident, recipient, request.notice, now);
  page.urgency = request.urgency;
  page.handed_over = request.handed_over;
  page.evidence.for_agent = for_agent;
  outbox_.Push(std::move(page), now);
}

void Pager::Brief(Incident& incident, const std::string& name, const Hold& hold, Time now) {
  const Receiver* receiver = config_->FindReceiver(name);
  // Other machine receivers would mistake a briefing for a page.
  if (receiver == nullptr ||
      (receiver->audience() != Audience::kPeople && !receiver->can.hears_every_agent)) {
    return;
  }
  const Incident& cause = SentFor(incident, *receiver);
  const bool of_cause = !hold.cause.empty() && MayHearOf(*receiver, cause);
  Incident& about = of_cause ? *table_.Edit(cause.id()) : incident;
  Recipient& recipient = about.RecipientNamed(name);
  const Time told_at = std::max(recipient.HasLatestPage() ? recipient.paged_at : Time(),
                                recipient.briefed_at.value_or(Time()));
  if (now < told_at + kStillFresh) return;
  recipient.briefed_at = now;
  Notification notification = Compose(about, recipient, Notice::kHeld, now);
  notification.handed_over = true;
  notification.silenced = hold.Silences();
  if (!hold.Silences() && about.acknowledged_until && about.acknowledgement)
    notification.event = *about.acknowledgement;
  outbox_.Push(std::move(notification), now);
}

void Pager::TellWorse(Incident& incident, Time now) {
  const Event worsened = *std::exchange(incident.worsened, std::nullopt);
  if (!incident.OwnReasons(fleet_.Get(incident.agent())).Has(worsened.reason)) return;
  // Nobody has this news yet, so its page may fall back even if an earlier one was taken.
  if (std::exchange(incident.ladder.taken, false)) ForgetFallBack(incident.ladder);
  ForEachTold(incident, [&](Recipient& recipient, const Receiver& receiver) {
    if (!receiver.pages() || IsOffCall(recipient, now)) return;
    Transition(recipient, {PageState::kQueued, recipient.urgency}, now);
    recipient.awaited |= IsOnCall(incident, receiver.name);
    Notification page = Compose(incident, recipient, Notice::kEscalation, now);
    page.urgency = recipient.urgency;
    page.event = worsened;
    outbox_.Push(std::move(page), now);
  });
}

void Pager::OpenWaitingTickets(Incident& incident, Time now) {
  for (Recipient& recipient : incident.recipients) {
    if (recipient.state != PageState::kAwaitingLogs) continue;
    Transition(recipient, {PageState::kQueued}, now);
    Notification ticket = Compose(incident, recipient, Notice::kDown, now);
    ticket.logs = incident.logs.value_or("");
    outbox_.Push(std::move(ticket), now);
  }
}

void Pager::TellTenants(Incident& incident, Time now) {
  incident.tenants_told = true;
  const Settings& settings = *fleet_.Get(incident.agent()).settings;
  if (settings.escalation == NoEscalation()) return;
  for (const std::string& tenant : settings.tenants) {
    for (const std::string& receiver :
         Existing(config_->FindTenant(tenant), "the agent's tenant").notify) {
      if (!incident.RecipientNamed(receiver).IsTold()) Page(incident, receiver, {}, now);
    }
  }
}

bool Pager::IsMisrouted(const Incident& incident) const {
  const auto may_not_hear = [&](const std::string& name) {
    const Receiver* receiver = config_->FindReceiver(name);
    return receiver != nullptr && !MayHearOf(*receiver, incident);
  };
  return incident.AnyRecipient([&](const Recipient& one) {
    return (one.IsTold() || one.owed || one.IsBriefed()) && may_not_hear(one.receiver);
  }) || std::ranges::any_of(*incident.ladder.steps, [&](const Step& step) {
           return std::ranges::any_of(step.notify, may_not_hear);
         });
}

bool Pager::Refresh(const Incident& incident, Time now) {
  bool needed = false;
  ForEachTold(incident, [&](const Recipient& recipient, const Receiver& receiver) {
    needed |= receiver.can.refreshes;
    if (receiver.can.refreshes && !outbox_.Holds(receiver.name, incident.agent()))
      outbox_.Push(Compose(incident, recipient, Notice::kRefresh, now), now);
  });
  return needed;
}

void Pager::Repeat(Notification resolution, Time now) {
  const Receiver* receiver = config_->FindReceiver(resolution.receiver);
  if (receiver == nullptr || !receiver->can.refreshes) return;
  resolution.notice = Notice::kRefresh;
  outbox_.Push(std::move(resolution), now);
}

void Pager::Acknowledge(const Incident& incident, const Event& event, Time now) {
  ForEachTold(incident, [&](const Recipient& recipient, const Receiver& receiver) {
    // The program behind a webhook may take any notification for a page. So it gets
    // acknowledgements only if the operator opts in, by giving the tokens names.
    const bool wants = receiver.audience() == Audience::kPeople || receiver.can.acknowledges ||
                       (receiver.can.hears_every_agent && !event.by.empty());
    if (!wants || !IsOnCall(incident, receiver.name) || IsOffCall(recipient, now)) return;
    Notification notification = Compose(incident, recipient, Notice::kAcknowledged, now);
    notification.event = event;
    outbox_.Push(std::move(notification), now);
  });
}

void Pager::Resolve(Incident& incident, const Event& event, Time now) {
  OpenWaitingTickets(incident, now);
  const auto announce = [&](const Recipient& recipient, int64_t id, Time since) {
    const Receiver* receiver = config_->FindReceiver(recipient.receiver);
    if (receiver == nullptr ||
        (event.type != EventType::kRecovered && receiver->audience() != Audience::kMachine))
      return;
    Notification notification = Compose(incident, recipient, Notice::kRecovered, now);
    std::tie(notification.event, notification.incident, notification.since) =
        std::tie(event, id, since);
    outbox_.Push(std::move(notification), now);
  };
  for (const ForeignPage& page : incident.foreign_pages) {
    announce({.receiver = page.receiver, .knows = true, .handle = page.handle}, page.incident,
             page.since);
  }
  for (const Recipient& recipient : incident.recipients) {
    if (recipient.IsBriefed() && !recipient.IsTold())
      announce(recipient, incident.id(), incident.opened.at);
  }
  ForEachTold(incident, [&](const Recipient& recipient, const Receiver& receiver) {
    const auto is_its_last = [&](const ForeignPage& page) {
      return page.receiver == receiver.name && page.paged_at == recipient.paged_at;
    };
    if (std::ranges::none_of(incident.foreign_pages, is_its_last))
      announce(recipient, incident.id(), incident.opened.at);
    outbox_.Close(receiver.name, incident.agent(), incident.id(), now);
  });
}

}  // namespace heartwatch
