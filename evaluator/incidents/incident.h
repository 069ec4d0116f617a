#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "evaluator/fleet/event.h"
#include "evaluator/incidents/recipient.h"
#include "evaluator/outbox/notification.h"
#include "evaluator/policy/severity.h"

namespace heartwatch {

// An emergency message that paged for the incident, and rings until it is cancelled.
struct EmergencyPage {
  std::string receiver;
  std::string tag;
  std::string receipt;  // Empty once it can no longer be acknowledged.
  bool for_it = false;  // False if only others in the same digest made it an emergency.

  bool operator==(const EmergencyPage&) const = default;
};

// A page that another core sent, such as a stand-in. Its receiver knows the incident by that core's
// id and start time, so the recovery must carry those.
struct ForeignPage {
  std::string receiver;
  int64_t incident = 0;
  Time since;  // Wall time.
  std::string handle;
  Time paged_at;

  bool operator==(const ForeignPage&) const = default;
};

// A step with `hours` whose turn has come. It fires and reminds within them, apart from the rest.
struct DeferredStep {
  size_t step = 0;
  bool fired = false;
  Time at;  // When it next fires or reminds, or as soon after as its hours allow.
};

// How far an incident has got through its escalation steps.
struct Ladder {
  Escalation steps;
  size_t next = 0;
  Time step_at;
  std::optional<Time> remind_at;
  std::vector<DeferredStep> deferred;
  std::optional<Time> fell_back_at;  // When the fall-back had nobody left to try.
  size_t circles_tried = 0;          // How many circles of fall-back receivers have been used.
  bool taken = false;   // Someone on call has taken a page since the incident last got worse.
  bool shared = false;  // A step has fired under a cause.

  [[nodiscard]] bool HasStepsLeft() const { return next < steps->size(); }

  // The steps that have paged, in order.
  [[nodiscard]] std::vector<const Step*> Fired() const {
    std::vector<const Step*> fired;
    for (size_t step = 0; step < next; ++step) {
      const auto waiting = std::ranges::find(deferred, step, &DeferredStep::step);
      if (waiting == deferred.end() || waiting->fired) fired.push_back(&(*steps)[step]);
    }
    return fired;
  }
  // The latest fired step that has no hours. `remind_at` is for its reminders.
  [[nodiscard]] const Step* Current() const {
    for (size_t step = next; step-- > 0;) {
      if (!(*steps)[step].hours) return &(*steps)[step];
    }
    return nullptr;
  }
};

// What is to blame for an agent's silence.
struct Blame {
  enum class On : uint8_t {
    kNothing,         // The agent is not silent, or the blame is not yet decided.
    kLateParent,      // `cause` may be about to go down, by `until`.
    kCause,           // `cause` is down.
    kRecoveredCause,  // `cause` is back, and the agent has until `until` to report.
    kItself,
  };
  On on = On::kNothing;
  std::string cause{};
  Time until = kNever;

  Spans outages{};          // Its causes' outages since it was due.
  std::string outlasted{};  // The cause in the last of those. One that was down beats a late one.
  bool cause_was_down = false;  // False if the causes were only late in all of those.

  [[nodiscard]] bool IsElsewhere() const { return on != On::kNothing && on != On::kItself; }
};
constexpr auto NamesOf(Blame::On) {
  return Names("nothing", "late-parent", "cause", "recovered-cause", "itself");
}

enum class Phase : uint8_t {
  kDown,
  kFlapping,   // Flapping, and down at present.
  kSteadying,  // Flapping, and up at present.
  kRecovered,
};
constexpr auto NamesOf(Phase) { return Names("down", "flapping", "steadying", "recovered"); }

enum class Stop : uint8_t { kPending, kGivenUp, kRan };
constexpr auto NamesOf(Stop) { return Names("pending", "given-up", "ran"); }

// Lasts from an AGENT_DOWN until the recovery is announced, and has that event's id. lifecycle.h
// has the ways in which its state changes.
struct Incident {
  Event opened;
  Labels labels;

  Phase phase = Phase::kDown;
  Time changed_at;  // When the agent last went down, got worse or came up.
  Time settles_at;  // When flapping ends, if nothing changes.
  std::optional<Event> recovered;

  Rank worst = Rank::kNone;       // The worst rank reached for reasons of its own.
  std::optional<Event> worsened;  // Set until the receivers have been told.

  Blame blame;
  std::string explained_by;  // The agent whose incident its pages go into...
  int64_t explained_in = 0;  // ...and that incident.

  BadRuns bad_runs;
  MissedJobs missed_behind;  // If it is a cause: the jobs that missed runs behind it.
  Time missed_news_at;       // When `missed_behind` last got a new name.
  int64_t listed_in = 0;     // If it is a job: the incident whose `missed_behind` lists it.

  Ladder ladder;
  Time held_until;             // The end of the last silence, window or acknowledgement.
  std::vector<PastHold> held;  // The last few holds since it last went down.
  Time answered_at;            // When a step's page last reached someone.
  std::optional<Time> acknowledged_until;
  std::optional<Event> acknowledgement;  // The latest, even if it has ended.

  std::vector<Recipient> recipients;
  bool tenants_told = false;
  std::vector<EmergencyPage> rings;
  std::vector<ForeignPage> foreign_pages;

  std::optional<std::string> logs;
  Stop stop = Stop::kPending;

  [[nodiscard]] int64_t id() const { return opened.id; }
  [[nodiscard]] const std::string& agent() const { return opened.agent; }
  [[nodiscard]] bool IsDown() const { return phase <= Phase::kFlapping; }
  [[nodiscard]] bool IsFlapping() const {
    return phase == Phase::kFlapping || phase == Phase::kSteadying;
  }

  [[nodiscard]] const Recipient* FindRecipient(std::string_view receiver) const {
    const auto found = std::ranges::find(recipients, receiver, &Recipient::receiver);
    return found == recipients.end() ? nullptr : &*found;
  }
  Recipient& RecipientNamed(const std::string& receiver) {
    const auto found = std::ranges::find(recipients, receiver, &Recipient::receiver);
    return found == recipients.end() ? recipients.emplace_back(Recipient{receiver}) : *found;
  }
  [[nodiscard]] bool AnyRecipient(auto test) const { return std::ranges::any_of(recipients, test); }

  // Whether the latest step's page has yet to reach anyone.
  [[nodiscard]] bool IsUnanswered() const { return AnyRecipient(&Recipient::awaited); }

  // The agent's reasons for being down that no cause explains.
  [[nodiscard]] Reasons OwnReasons(const Agent& agent) const {
    return blame.IsElsewhere() ? agent.holding.Without(kAbsences) : agent.holding;
  }
};

struct IncidentRow {
  int64_t id = 0;
  Packed<Incident> incident;  // None once it is closed.
};

}  // namespace heartwatch
