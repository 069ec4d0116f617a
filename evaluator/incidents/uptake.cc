// The part of Pager that follows what becomes of each page.

#include "evaluator/incidents/lifecycle.h"
#include "evaluator/incidents/pager.h"

namespace heartwatch {
namespace {

void ForgetUnlessTaken(Incident& incident, const std::string& receiver) {
  std::erase_if(incident.told,
                [&](const Told& told) { return told.receiver == receiver && !told.took; });
}

Owed Owe(const Notification& page, bool refused) {
  return {page.receiver, page.urgency, page.notice == Notice::kReminder, refused};
}

// A page that was taken back has not failed. Whoever sends it again awaits it.
void NotePostponed(Ladder& ladder) {
  if (ladder.awaiting.empty()) ladder.uptake = Uptake::kTaken;
}

}  // namespace

bool Pager::Pages(const std::string& receiver) const {
  const Receiver* known = config_->FindReceiver(receiver);
  return known == nullptr || known->pages();
}

bool Pager::IsOnCall(const Incident& incident, const std::string& name) const {
  const Receiver* receiver = config_->FindReceiver(name);
  const auto names_it = [&](const Step& step) { return Contains(step.notify, name); };
  return receiver != nullptr && receiver->pages() &&
         (!receiver->tenant_owned || std::ranges::any_of(*incident.ladder.steps, names_it));
}

bool Pager::HasPagedAnyone(const Incident& incident) const {
  return std::ranges::any_of(incident.told, [&](const Told& told) {
    return IsOnCall(incident, told.receiver) ||
           (told.took && config_->FindReceiver(told.receiver) == nullptr);
  });
}

void Pager::Heard(Incident& incident, const Notification& page, const Outcome& outcome,
                  Time now) const {
  Told* told = FindTold(incident.told, page.receiver);
  if (told == nullptr) return;
  const bool on_call = IsOnCall(incident, page.receiver);
  std::erase(incident.refused_by, page.receiver);
  if (outcome.result == Result::kRefused) {
    incident.refused_by.push_back(page.receiver);
    if (outbox_.HoldsPage(page.receiver, incident.agent())) return;
    ForgetUnlessTaken(incident, page.receiver);
    if (on_call) NoteRefused(incident, Owe(page, true), now);
    return;
  }
  if (!std::exchange(told->took, true)) told->handle = outcome.handle;
  if (on_call && incident.ladder.uptake == Uptake::kFellBack) NoteTaken(incident);
  ReviewUptake(incident);
}

bool Pager::Postpone(Incident& incident, const Notification& page, const Hold& hold,
                     bool maybe_taken) const {
  const bool acknowledged =
      hold.by == Hold::By::kAcknowledgement && IsOnCall(incident, page.receiver);
  if (!Pages(page.receiver) || !(hold.Silences() || acknowledged)) return false;
  // If it may have had the page, it must get the recovery.
  if (Told* told = FindTold(incident.told, page.receiver)) told->took |= maybe_taken;
  ForgetUnlessTaken(incident, page.receiver);
  if (std::erase(incident.ladder.awaiting, page.receiver) > 0) NotePostponed(incident.ladder);
  const auto owed = std::ranges::find(incident.owed, page.receiver, &Owed::receiver);
  if (owed == incident.owed.end()) {
    incident.owed.push_back(Owe(page, false));
  } else {
    owed->urgency = std::max(owed->urgency, page.urgency);
    owed->reminder &= page.notice == Notice::kReminder;
    owed->refused = false;
  }
  return true;
}

void Pager::Resend(Incident& incident, Time now) {
  for (Owed& owed : std::exchange(incident.owed, {})) {
    const Receiver* receiver = config_->FindReceiver(owed.receiver);
    if (receiver == nullptr) continue;
    const bool knows = owed.reminder && FindTold(incident.told, owed.receiver) != nullptr;
    const Summons summons{knows ? Notice::kReminder : Notice::kDown, owed.urgency};
    const Incident& cause = SentFor(incident, *receiver);
    if (&cause == &incident || receiver->tenant_owned) {
      Tell(incident, *receiver, summons, now);
    } else {
      Relay(incident, *roster_.Edit(cause.id()), *receiver, summons, now);
    }
    const bool covered = !owed.refused && std::ranges::any_of(incident.told, [&](const Told& told) {
      return told.took && told.urgency >= owed.urgency && IsOnCall(incident, told.receiver);
    });
    if (IsOnCall(incident, owed.receiver) && !covered) Await(incident.ladder, owed.receiver);
    if (owed.refused) ScheduleReminder(incident.ladder, now);
  }
}

void Pager::ReviewUptake(Incident& incident) const {
  bool taken = false;
  bool postponed = false;
  std::erase_if(incident.ladder.awaiting, [&](const std::string& name) {
    const Receiver* receiver = config_->FindReceiver(name);
    if (receiver == nullptr) return true;
    const Incident& sent_for = SentFor(incident, *receiver);
    const Told* told = FindTold(sent_for.told, name);
    taken |= told != nullptr ? told->took && !outbox_.HoldsPage(name, sent_for.agent())
                             : FindTold(sent_for.told_of_another, name) != nullptr;
    postponed |= std::ranges::any_of(
        sent_for.owed, [&](const Owed& owed) { return owed.receiver == name && !owed.refused; });
    return told == nullptr;
  });
  if (taken) return NoteTaken(incident);
  if (postponed) NotePostponed(incident.ladder);
}

Time Pager::DeadAt(const Incident& incident, Time now) const {
  Time dead = kAtOnce;
  for (const std::string& name : incident.ladder.awaiting) {
    const Receiver* receiver = config_->FindReceiver(name);
    if (receiver == nullptr) continue;
    dead = std::max(dead, outbox_.DeadAt(name, SentFor(incident, *receiver).agent(), now));
  }
  return dead;
}

}  // namespace heartwatch
