#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "evaluator/incidents/causes.h"
#include "evaluator/incidents/command_queue.h"
#include "evaluator/incidents/lifecycle.h"
#include "evaluator/incidents/refresher.h"
#include "evaluator/incidents/sirens.h"

namespace heartwatch {

// Turns verdicts into events and incidents, one for each agent that is down or flapping, and does
// what is due for each.
class Incidents {
 public:
  Incidents(const std::shared_ptr<const Config>& config, Fleet& fleet, const Silences& silences,
            const Rotas& rotas, Journal& journal, Outbox& outbox, std::vector<IncidentRow> stored);

  // After a start or a reload: an incident takes its agent's present steps, and starts them again
  // if nobody took its page.
  void Reconsider(Time now);
  void Reconsider(const Agent& agent, Time now);

  // Before an agent's report is taken.
  void OnHeard(Time now);
  void EndCutOff(Time now);

  void OnJudged(const Fleet::Judged& judged, Time now);

  // In place of OnJudged, when another core has paged for `theirs` after `since`.
  void TakeOver(const Fleet::Judged& judged, Incident theirs, Time since, Time now);

  // Another core has told the recovery to those that the agent's incident had paged by `since`.
  void NoteRecoveryTold(const std::string& agent, Time since);

  // Records that the agent is archived or paused, which ends its incident.
  void Unwatch(Event event, Time now);
  void OnAcknowledged(const Event& event, Time now);
  void OnUnacknowledged(const std::string& agent, Time now);

  // For the members from `from` up to `until`, which come in order.
  void OnOutcome(const Delivery& delivery, const Outcome& outcome, size_t from, size_t until,
                 Time now);

  // Returns the agents whose incidents have been acknowledged on the phone.
  std::vector<std::string> OnReceipt(const Delivery& delivery, const Outcome& outcome) {
    return sirens_.OnReceipt(delivery, outcome);
  }

  // For the outbox, which is about to send the page.
  bool Postpone(const Notification& page, bool maybe_taken, Time now);

  // The incidents whose page nobody has taken, though all have been tried.
  [[nodiscard]] const std::set<int64_t>& undelivered() const { return undelivered_; }

  // By receiver, the incidents whose page it will not take, though that has reached others.
  using DeadReceivers = std::map<std::string, std::set<int64_t>>;
  [[nodiscard]] const DeadReceivers& dead_receivers() const { return dead_receivers_; }

  // A silence has been lifted, or a cover or a calendar has changed. Each ReviewNext then wakes a
  // few of the incidents that this may bear on.
  void BeginReview() { reviews_left_ = review_before_ == INT64_MAX ? 1 : 2; }
  [[nodiscard]] bool InReview() const { return reviews_left_ > 0; }
  void ReviewNext(Time now);
  // Has the timers look again at the agent's incident, if any, and at those behind it.
  void Wake(const std::string& agent, Time now) {
    const Roster::Visit visit(roster_);
    const Incident* incident = roster_.OfAgent(agent);
    if (incident == nullptr) return;
    roster_.Wake(incident->id(), now);
    roster_.WakeBehind(agent, now);
  }
  // The same for each incident.
  void WakeAll(Time now) {
    for (const int64_t id : roster_.Ids()) roster_.Wake(id, now);
  }

  // The same for those that are waiting on `agent`.
  void WakeBehind(const Agent& agent, Time now) { roster_.WakeBehind(agent.id, now); }

  // A dry run has no receipt to follow, and no receiver that forgets.
  [[nodiscard]] Time NextTimer() const {
    if (fleet_.partial()) return roster_.NextTimer();
    return std::min({roster_.NextTimer(), refresher_.NextTimer(), sirens_.NextTimer()});
  }

  // Returns the agent that it was for, if any.
  std::string FireTimer(Time now);

  [[nodiscard]] bool HasCommand() const { return commands_.HasQueued(); }
  std::optional<Command> TakeCommand(Time now);
  void FinishCommand(const Command& command, const CommandResult& result, Time now);

  [[nodiscard]] const Incident* OfAgent(std::string_view agent) const {
    return roster_.OfAgent(agent);
  }
  [[nodiscard]] const Incident* WithId(int64_t id) const { return roster_.WithId(id); }
  [[nodiscard]] const Incident* Above(const Incident& incident) const {
    return causes_.Above(incident);
  }
  [[nodiscard]] std::optional<Hold> HoldOf(const Incident& incident, Time now) const {
    return causes_.HoldOf(incident, now);
  }

  // Ends the life of every pointer to an incident.
  void PackIdle() { roster_.PackIdle(); }

  [[nodiscard]] bool IsOpen(int64_t id) const { return roster_.IsOpen(id); }
  [[nodiscard]] size_t changed() const { return roster_.changed(); }
  void MarkAllChanged() { roster_.MarkAllChanged(); }
  std::vector<IncidentRow> TakeChanges(size_t most) { return roster_.TakeChanges(most); }

 private:
  // Records what has changed, and leaves what that calls for to Advance.
  Incident& Follow(const Fleet::Judged& judged, Time now);
  Incident& GoDown(const Agent& agent, Time now);
  Event RecordEvent(EventType type, const Agent& agent, Reason reason, Time now,
                    std::string_view detail = "");
  std::vector<PastHold> TakeHolds(const std::string& agent, Time now);

  // Brings its blame and its rank up to date.
  void Reassess(Incident& incident, Time now);

  // Does what is due. This may close the incident.
  void Advance(Incident& incident, Time now);
  void Perform(Duty duty, Incident& incident, const std::optional<Hold>& hold, Time now);
  [[nodiscard]] Circumstances CircumstancesOf(const Incident& incident, Time now) const;
  void ResolveForeign(Incident theirs, const Agent& agent, Time now);
  void Close(Incident& incident, const Event& event, Time now);
  void Reopen(const Agent& agent, Time now);

  // Keeps `undelivered_` and `dead_receivers_`. Returns when a receiver may next count as dead.
  Time NoteTrouble(const Incident& incident, const std::optional<Hold>& hold, Time now);
  void ForgetTrouble(const Incident& incident);

  Fleet& fleet_;
  const Calendars& calendars_;
  Journal& journal_;
  Roster roster_;
  Census census_;
  Causes causes_;
  Pager pager_;
  Refresher refresher_;
  Sirens sirens_;
  CommandQueue commands_;
  std::set<int64_t> undelivered_;
  DeadReceivers dead_receivers_;

  // A review goes from the newest incident to the oldest. One that is under way is finished first.
  int reviews_left_ = 0;
  int64_t review_before_ = INT64_MAX;
};

}  // namespace heartwatch
