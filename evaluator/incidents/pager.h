#pragma once

#include <string>

#include "evaluator/calendar/rotas.h"
#include "evaluator/config/audience.h"
#include "evaluator/incidents/compose.h"
#include "evaluator/incidents/incident_table.h"
#include "evaluator/outbox/outbox.h"
#include "evaluator/policy/hold.h"

namespace heartwatch {

// What a step asks of a receiver.
struct PageRequest {
  Notice notice = Notice::kDown;
  Urgency urgency = Urgency::kNormal;
  std::optional<Duration> repeat{};  // For a reminder: how often the step repeats.
  bool handed_over = false;
};

// Tells receivers about incidents (pager.cc), keeps track of their answers (answers.cc), and
// resolves steps to whoever is on call (shifts.cc).
class Pager {
 public:
  Pager(const std::shared_ptr<const Config>& config, const Fleet& fleet, const Rotas& rotas,
        IncidentTable& table, Outbox& outbox)
      : config_(config), fleet_(fleet), rotas_(rotas), table_(table), outbox_(outbox) {}

  // Under a cause, the receiver is told of the cause instead, unless it already has been. A ticket
  // is opened once, and waits for the logs. A receiver that is gone is passed over.
  void Page(Incident& incident, const std::string& name, const PageRequest& request, Time now);
  // Tells the receiver, without paging, that the incident or its cause's incident is on hold.
  void Brief(Incident& incident, const std::string& name, const Hold& hold, Time now);
  void TellWorse(Incident& incident, Time now);
  void TellTenants(Incident& incident, Time now);
  void OpenWaitingTickets(Incident& incident, Time now);

  // Repeats the alert to the receivers that would forget it. Returns whether there are any.
  bool Refresh(const Incident& incident, Time now);

  void Repeat(Notification resolution, Time now);
  void Acknowledge(const Incident& incident, const Event& event, Time now);

  // Announces a recovery to all who were told, and an archiving to machines only.
  void Resolve(Incident& incident, const Event& event, Time now);

  // Records that `page`, which is about `incident`, was delivered or refused.
  void Heard(Incident& incident, const Notification& page, const Outcome& outcome, Time now) const;

  // Whether a queued page is to be taken back: `hold` applies to it, or its receiver has been
  // relieved by another.
  [[nodiscard]] bool Postpones(const Incident& incident, const Notification& page,
                               const std::optional<Hold>& hold) const;
  static void Postpone(Incident& incident, const Notification& page, bool maybe_taken, Time now);

  // Sends the refused and postponed pages that are due again.
  void Resend(Incident& incident, Time now);

  // Ends the latest step's wait if its page has been taken, for this incident or for its cause.
  void ReviewAnswers(Incident& incident, Time now) const;

  // When everyone who could still take the latest page counts as dead.
  [[nodiscard]] Time DeadAt(const Incident& incident, Time now) const;

  // When this receiver counts as dead, for a page that others have taken or that no step waits for.
  [[nodiscard]] Time DeadAt(const Incident& incident, const Recipient& recipient, Time now) const;

  [[nodiscard]] Circles CirclesOf(const Incident& incident) const {
    return FallBackCircles(*incident.ladder.steps, *fleet_.Get(incident.agent()).settings,
                           *config_);
  }

  // Whether the incident's steps or news would reach a tenant that its agent has left.
  [[nodiscard]] bool IsMisrouted(const Incident& incident) const;

  // Whether the receiver alerts someone, unlike a ticket. True of one that has left the
  // configuration, which counts as refusing.
  [[nodiscard]] bool Pages(const std::string& receiver) const;

  // Whether the receiver is on call for the incident: not a ticket, only a tenant's, or relieved.
  [[nodiscard]] bool IsOnCall(const Incident& incident, const std::string& name) const;

  // Whether any page of the incident is taken or queued, if only as a page about its cause. Tickets
  // and tenants' messages do not count.
  [[nodiscard]] bool HasPagedAnyone(const Incident& incident) const;

  [[nodiscard]] bool FollowsTenant(const std::string& receiver) const;

  // As in route.h, but on the timeline.
  [[nodiscard]] std::vector<std::string> ReceiversOf(const Step& step, Time now) const;
  [[nodiscard]] bool IsOnShift(const Step& step, const std::string& receiver, Time now) const;
  [[nodiscard]] bool IsOnShift(const Ladder& ladder, const std::string& receiver, Time now) const;
  [[nodiscard]] Time NextShift(const Ladder& ladder, Time now) const;
  [[nodiscard]] Time NextOpen(const Hours& hours, Time now) const;
  // False while the calendar of one of the ladder's rotations awaits its first reading.
  [[nodiscard]] bool KnowsShifts(const Ladder& ladder, Time now) const;

  [[nodiscard]] const Config& config() const { return *config_; }

 private:
  [[nodiscard]] const Incident& SentFor(const Incident& incident, const Receiver& receiver) const;

  [[nodiscard]] bool MayHearOf(const Receiver& receiver, const Incident& incident) const {
    return MayHear(receiver, *fleet_.Get(incident.agent()).settings);
  }

  // Whether somebody on call has taken a page of at least this urgency.
  [[nodiscard]] bool IsCovered(const Incident& incident, Urgency urgency) const;
  // The `turn` to give a receiver that a step pages now.
  [[nodiscard]] Turn TurnOf(const Ladder& ladder, const std::string& receiver, Time now) const;
  [[nodiscard]] bool IsOffCall(const Recipient& recipient, Time now) const;
  // The page that an awaited receiver was sent, which may be about the cause.
  struct Awaited {
    const Incident* incident = nullptr;
    PageState state = PageState::kUnsent;
  };
  [[nodiscard]] Awaited PageAwaitedFrom(const Incident& incident, const Recipient& recipient) const;

  // Visits the recipients that have been told of the incident, and are still configured.
  void ForEachTold(auto& incident, auto visit) const {
    for (auto& recipient : incident.recipients) {
      const Receiver* receiver = config_->FindReceiver(recipient.receiver);
      if (receiver != nullptr && recipient.IsTold()) visit(recipient, *receiver);
    }
  }

  [[nodiscard]] Notification Compose(const Incident& incident, const Recipient& recipient,
                                     Notice notice, Time now) const {
    return ComposeNotification(incident, recipient, notice, *config_, fleet_, now);
  }
  void Tell(Incident& incident, const Receiver& receiver, PageRequest request, Time now,
            const std::string& for_agent = "");
  void Relay(Incident& incident, Incident& cause, const Receiver& receiver, PageRequest request,
             Time now);

  const std::shared_ptr<const Config>& config_;
  const Fleet& fleet_;
  const Rotas& rotas_;
  IncidentTable& table_;
  Outbox& outbox_;
};

}  // namespace heartwatch
