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

// An emergency whose message paged for the incident.
struct Ring {
  std::string receiver;
  std::string tag;
  std::string receipt;  // While it can still be acknowledged.
  bool for_it = false;  // Not only for others in the same digest.

  bool operator==(const Ring&) const = default;
};

// A page that another core sent, as a stand-in does. Its receiver knows the incident by that core's
// id and start, so its recovery must have those.
struct ForeignPage {
  std::string receiver;
  int64_t incident = 0;
  Time since;  // Wall time.
  std::string handle;
  Time paged_at;

  bool operator==(const ForeignPage&) const = default;
};

// A step with hours, which the ladder has passed.
struct DeferredStep {
  size_t step = 0;
  bool fired = false;
  Time at;  // When it fires or reminds, if that is within its hours.
};

// How far an incident has got on its steps.
struct Ladder {
  Escalation steps;
  size_t next = 0;
  Time step_at;
  std::optional<Time> remind_at;
  std::vector<DeferredStep> deferred;
  std::optional<Time>
      fell_back_at;          // When the last step was dead, and nobody else was to be tried.
  size_t circles_tried = 0;  // Of the fall-back.
  bool taken = false;        // Someone on call has taken a page since it last got worse.
  bool shared = false;       // A step has fired under a cause.

  [[nodiscard]] bool HasStepsLeft() const { return next < steps->size(); }

  // Those that have paged, in order.
  [[nodiscard]] std::vector<const Step*> Fired() const {
    std::vector<const Step*> fired;
    for (size_t step = 0; step < next; ++step) {
      const auto waiting = std::ranges::find(deferred, step, &DeferredStep::step);
      if (waiting == deferred.end() || waiting->fired) fired.push_back(&(*steps)[step]);
    }
    return fired;
  }
  // The latest step without hours that has fired, whose reminders are the ladder's.
  [[nodiscard]] const Step* Current() const {
    for (size_t step = next; step-- > 0;) {
      if (!(*steps)[step].hours) return &(*steps)[step];
    }
    return nullptr;
  }
};

// What an agent's silence is put down to.
struct Blame {
  enum class On : uint8_t {
    kNothing,         // It is not silent.
    kLateParent,      // `cause` may be about to go down, by `until`.
    kCause,           // `cause` is down.
    kRecoveredCause,  // `cause` is back, and the agent has until `until` to report.
    kItself,
  };
  On on = On::kNothing;
  std::string cause{};
  Time until = kNever;

  Spans outages{};              // Of its causes, since it was due.
  std::string outlasted{};      // Whose was the last of those, counting one that was down first.
  bool cause_was_down = false;  // In one of those. Or else each was only late.

  [[nodiscard]] bool IsElsewhere() const { return on != On::kNothing && on != On::kItself; }
};
constexpr auto NamesOf(Blame::On) {
  return Names("nothing", "late-parent", "cause", "recovered-cause", "itself");
}

enum class Phase : uint8_t {
  kDown,
  kFlapping,   // And down.
  kSteadying,  // Up, but it was flapping.
  kRecovered,
};
constexpr auto NamesOf(Phase) { return Names("down", "flapping", "steadying", "recovered"); }

enum class Stop : uint8_t { kPending, kGivenUp, kRan };
constexpr auto NamesOf(Stop) { return Names("pending", "given-up", "ran"); }

// From an AGENT_DOWN until the recovery is announced. Its id is that event's. lifecycle.h has the
// ways in which its state changes.
struct Incident {
  Event opened;
  Labels labels;

  Phase phase = Phase::kDown;
  Time changed_at;  // When the agent last went down, got worse or came up.
  Time settles_at;  // When flapping ends, if nothing changes.
  std::optional<Event> recovered;

  Rank worst = Rank::kNone;       // That it has been by itself.
  std::optional<Event> worsened;  // Until it has been passed on.

  Blame blame;
  std::string explained_by;  // The agent whose incident its pages go into...
  int64_t explained_in = 0;  // ...and that incident.

  BadRuns bad_runs;
  MissedJobs missed_behind;  // As a cause.
  Time missed_news_at;       // When that last had a new name.
  int64_t listed_in = 0;     // As a job: the incident whose `missed_behind` has it.

  Ladder ladder;
  Time held_until;             // The end of the last silence, window or acknowledgement.
  std::vector<PastHold> held;  // The last few holds since it last went down.
  Time answered_at;            // When a step's page last reached someone.
  std::optional<Time> acknowledged_until;
  std::optional<Event> acknowledgement;  // The latest, even if it has ended.

  std::vector<Recipient> recipients;
  bool tenants_told = false;
  std::vector<Ring> rings;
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

  // Of the reasons that hold, those that nothing else explains.
  [[nodiscard]] Reasons OwnReasons(const Agent& agent) const {
    return blame.IsElsewhere() ? agent.holding.Without(kAbsences) : agent.holding;
  }
};

struct IncidentRow {
  int64_t id = 0;
  Packed<Incident> incident;  // None once it is closed.
};

}  // namespace heartwatch
