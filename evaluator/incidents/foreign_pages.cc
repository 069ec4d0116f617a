// The part of Incidents that carries on from the pages of another core.

#include "evaluator/incidents/incidents.h"

namespace heartwatch {
namespace {

// Copies another core's page into our incident. A page that was still queued there may have gone
// out, so its receiver is paged again, and gets the recovery of both incidents.
void InheritPage(Incident& own, const Incident& theirs, const Recipient& told) {
  const ForeignPage page{told.receiver, theirs.id(), theirs.opened.at, told.handle, told.paged_at};
  const bool same = own.id() == theirs.id() && own.opened.at == theirs.opened.at;
  if (!same && !Contains(own.foreign_pages, page)) own.foreign_pages.push_back(page);

  Recipient& recipient = own.RecipientNamed(told.receiver);
  if (!told.knows || recipient.IsTold()) return;
  Transition(recipient, {PageState::kQueued, told.urgency}, told.paged_at);
  Transition(recipient, {.state = PageState::kTaken, .handle = told.handle}, told.paged_at);
  recipient.ahead = true;
}

}  // namespace

void Incidents::TakeOver(const Fleet::Judged& judged, Incident theirs, Time since, Time now) {
  const Agent& agent = *judged.agent;
  std::erase_if(theirs.recipients, [&](const Recipient& one) { return !one.WasToldAfter(since); });
  Incident* own =
      agent.holding != judged.held_before ? &Follow(judged, now) : table_.Edit(agent.id);
  if (own == nullptr) return ResolveForeign(std::move(theirs), agent, now);
  for (const Recipient& told : theirs.recipients) InheritPage(*own, theirs, told);
  emergencies_.TakeOver(*own, theirs.rings);
  if (own->AnyRecipient(&Recipient::IsTold)) refresher_.Start(own->id(), now);
  Advance(*own, now);
}

// Ends another core's incident for an agent that this core has since heard and found well. The
// agent's history gets an outage of zero length.
void Incidents::ResolveForeign(Incident theirs, const Agent& agent, Time now) {
  Event ended = theirs.opened;
  ended.type = EventType::kPaused;
  if (!agent.IsPaused()) {
    RecordEvent(EventType::kDown, agent, theirs.opened.reason, now);
    ended = RecordEvent(EventType::kRecovered, agent, theirs.opened.reason, now);
  }
  emergencies_.TakeOver(theirs, std::exchange(theirs.rings, {}));
  emergencies_.Stop(theirs, now);
  pager_.Resolve(theirs, ended, now);
}

void Incidents::NoteRecoveryTold(const std::string& agent, Time since) {
  Incident* incident = table_.Edit(agent);
  if (incident == nullptr) return;
  std::erase_if(incident->recipients, [&](const Recipient& one) {
    return one.state == PageState::kTaken && one.paged_at <= since;
  });
  std::erase_if(incident->foreign_pages,
                [&](const ForeignPage& page) { return page.paged_at <= since; });
}

}  // namespace heartwatch
