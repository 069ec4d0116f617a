#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "evaluator/incidents/alert_refresher.h"
#include "evaluator/incidents/causes.h"
#include "evaluator/incidents/command_queue.h"
#include "evaluator/incidents/emergencies.h"
#include "evaluator/incidents/lifecycle.h"

namespace heartwatch {

// Turns verdicts into events and incidents, one for each agent that is down or flapping, and does
// what is due for each.
class Incidents {
 public:
  Incidents(const std::shared_ptr<const Config>& config, Fleet& fleet, const Silences& silences,
            const Rotas& rotas, Journal& journal, Outbox& outbox, std::vector<IncidentRow> stored);

  // Call after a start or a reload. An incident takes its agent's current steps, and starts them
  // again if nobody took its page.
  void Reconsider(Time now);
  void Reconsider(const Agent& agent, Time now);

  // Call before an agent's report is applied. Any report ends a cut-off.
  void OnHeard(Time now);
  void EndCutOff(Time now);

  void OnJudged(const Fleet::Judged& judged, Time now);

  // Replaces OnJudged when another core has paged for its incident, `theirs`, after `since`.
  void TakeOver(const Fleet::Judged& judged, Incident theirs, Time since, Time now);

  // Another core has announced the agent's recovery to the receivers that were paged by `since`.
  void NoteRecoveryTold(const std::string& agent, Time since);

  // Records that the agent is archived or paused, which ends its incident.
  void Unwatch(Event event, Time now);
  void OnAcknowledged(const Event& event, Time now);
  void OnUnacknowledged(const std::string& agent, Time now);

  // Applies the outcome to the delivery's members from `from` up to `until`. Call it in order.
  void OnOutcome(const Delivery& delivery, const Outcome& outcome, size_t from, size_t until,
                 Time now);

  // Returns the agents whose incidents have been acknowledged on the phone.
  std::vector<std::string> OnReceipt(const Delivery& delivery, const Outcome& outcome) {
    return emergencies_.OnReceipt(delivery, outcome);
  }

  // The outbox asks this just before it sends a page. True means that the incident takes it back.
  bool Postpone(const Notification& page, bool maybe_taken, Time now);

  // The incidents whose page nobody has taken, though every receiver has been tried.
  [[nodiscard]] const std::set<int64_t>& undelivered() const { return undelivered_; }

  // For each dead receiver, the incidents whose page it will not take, though others have.
  using DeadReceivers = std::map<std::string, std::set<int64_t>>;
  [[nodiscard]] const DeadReceivers& dead_receivers() const { return dead_receivers_; }

  // Call when a silence is lifted, or a cover or a calendar changes. Each ReviewNext then wakes a
  // few of the incidents that this may affect.
  void BeginReview() { reviews_left_ = review_before_ == INT64_MAX ? 1 : 2; }
  [[nodiscard]] bool InReview() const { return reviews_left_ > 0; }
  void ReviewNext(Time now);
  // Makes the timer of the agent's incident due, if it has one, and those of the incidents behind
  // it.
  void Wake(const std::string& agent, Time now) {
    const IncidentTable::Visit visit(table_);
    const Incident* incident = table_.OfAgent(agent);
    if (incident == nullptr) return;
    table_.Wake(incident->id(), now);
    table_.WakeBehind(agent, now);
  }
  // Makes every incident's timer due.
  void WakeAll(Time now) {
    for (const int64_t id : table_.Ids()) table_.Wake(id, now);
  }

  // Makes the timers of the incidents that blame `agent` due.
  void WakeBehind(const Agent& agent, Time now) { table_.WakeBehind(agent.id, now); }

  // A dry run skips two timers: it has no receipts to poll, and no receiver to refresh.
  [[nodiscard]] Time NextTimer() const {
    if (fleet_.partial()) return table_.NextTimer();
    return std::min({table_.NextTimer(), refresher_.NextTimer(), emergencies_.NextTimer()});
  }

  // Returns the agent whose incident the timer was for, if any.
  std::string FireTimer(Time now);

  [[nodiscard]] bool HasCommand() const { return commands_.HasQueued(); }
  std::optional<Command> TakeCommand(Time now);
  void FinishCommand(const Command& command, const CommandResult& result, Time now);

  [[nodiscard]] const Incident* OfAgent(std::string_view agent) const {
    return table_.OfAgent(agent);
  }
  [[nodiscard]] const Incident* WithId(int64_t id) const { return table_.WithId(id); }
  [[nodiscard]] const Incident* Above(const Incident& incident) const {
    return causes_.Above(incident);
  }
  [[nodiscard]] std::optional<Hold> HoldOf(const Incident& incident, Time now) const {
    return causes_.HoldOf(incident, now);
  }

  // Invalidates every pointer to an incident.
  void PackIdle() { table_.PackIdle(); }

  [[nodiscard]] bool IsOpen(int64_t id) const { return table_.IsOpen(id); }
  [[nodiscard]] size_t changed() const { return table_.changed(); }
  void MarkAllChanged() { table_.MarkAllChanged(); }
  std::vector<IncidentRow> TakeChanges(size_t most) { return table_.TakeChanges(most); }

 private:
  // Records the change of verdict in the incident, opening one if needed. Advance then acts on it.
  Incident& Follow(const Fleet::Judged& judged, Time now);
  Incident& GoDown(const Agent& agent, Time now);
  Event RecordEvent(EventType type, const Agent& agent, Reason reason, Time now,
                    std::string_view detail = "");
  std::vector<PastHold> TakeHolds(const std::string& agent, Time now);

  // Brings the incident's blame and rank up to date.
  void Reassess(Incident& incident, Time now);

  // Does what is due. This may close the incident.
  void Advance(Incident& incident, Time now);
  void Perform(Duty duty, Incident& incident, const std::optional<Hold>& hold, Time now);
  [[nodiscard]] Circumstances CircumstancesOf(const Incident& incident, Time now) const;
  void ResolveForeign(Incident theirs, const Agent& agent, Time now);
  void Close(Incident& incident, const Event& event, Time now);
  void Reopen(const Agent& agent, Time now);

  // Updates `undelivered_` and `dead_receivers_`. Returns when they may next change.
  Time NoteTrouble(const Incident& incident, const std::optional<Hold>& hold, Time now);
  void ForgetTrouble(const Incident& incident);

  Fleet& fleet_;
  const Calendars& calendars_;
  Journal& journal_;
  IncidentTable table_;
  FleetScanner scanner_;
  Causes causes_;
  Pager pager_;
  AlertRefresher refresher_;
  Emergencies emergencies_;
  CommandQueue commands_;
  std::set<int64_t> undelivered_;
  DeadReceivers dead_receivers_;

  // A review goes from the newest incident to the oldest. One under way ends before the next
  // begins.
  int reviews_left_ = 0;
  int64_t review_before_ = INT64_MAX;
};

}  // namespace heartwatch
