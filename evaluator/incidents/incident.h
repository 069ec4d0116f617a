#pragma once

#include <optional>
#include <string>
#include <vector>

#include "evaluator/fleet/event.h"
#include "evaluator/policy/severity.h"

namespace heartwatch {

// A receiver that has taken a page of an incident, or has one queued.
struct Told {
  std::string receiver;
  Urgency urgency = Urgency::kNormal;  // The highest so far.
  Time paged_at;
  bool ahead = false;  // It has had the page that this incident's next step would send it.
  bool took = false;
  std::string handle;
};

// A page that is no longer queued, and is to be sent again.
struct Owed {
  std::string receiver;
  Urgency urgency = Urgency::kNormal;
  bool reminder = false;
  bool refused = false;  // Or else something held it when its turn came.
};

// An emergency whose message paged for the incident.
struct Ring {
  std::string receiver;
  std::string tag;
  std::string receipt;  // While it can still be acknowledged.
  bool for_it = false;  // Not only for others in the same digest.

  bool operator==(const Ring&) const = default;
};

// A step with hours, which the ladder has passed.
struct Aside {
  size_t step = 0;
  bool fired = false;
  Time at;  // When it fires or reminds, if that is within its hours.
};

// How the latest step's page has fared.
enum class Uptake : uint8_t { kTaken, kAwaited, kFellBack };
constexpr auto NamesOf(Uptake) { return Names("taken", "awaited", "fell-back"); }

// How far an incident has got on its steps.
struct Ladder {
  Escalation steps;
  size_t next = 0;
  Time step_at;
  std::optional<Time> remind_at;
  std::vector<Aside> asides;
  Uptake uptake = Uptake::kTaken;
  Time fell_back_at;
  std::vector<std::string> awaiting;  // Those that have neither taken the page nor refused it.
  bool shared = false;                // A step has fired under a cause.

  [[nodiscard]] bool HasStepsLeft() const { return next < steps->size(); }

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
  std::string cause;
  Time until;
  Time back_at;          // When a cause last recovered.
  Duration allowance{};  // How long the agent then had to report.
  Duration spared{};     // Time with no cause, which adds up so that a flapping one hides nothing.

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

  Ladder ladder;
  std::optional<Time> acknowledged_until;
  std::optional<Event> acknowledgement;  // The latest, even if it has ended.

  std::vector<Told> told;
  std::vector<Told> told_of_another;    // Tenants' receivers, which may not know of this agent.
  std::vector<std::string> refused_by;  // Receivers whose last answer to a page was a refusal.
  bool tenants_told = false;
  std::vector<Ring> rings;

  std::vector<Owed> owed;
  Time resend_at;  // Of those that were refused.
  Duration resend_wait{};

  std::optional<std::string> logs;
  std::vector<std::string> tickets_waiting;  // For the logs.
  Stop stop = Stop::kPending;

  Time timer = kNever;  // Not stored.

  [[nodiscard]] int64_t id() const { return opened.id; }
  [[nodiscard]] const std::string& agent() const { return opened.agent; }
  [[nodiscard]] bool IsDown() const { return phase <= Phase::kFlapping; }
  [[nodiscard]] bool IsFlapping() const {
    return phase == Phase::kFlapping || phase == Phase::kSteadying;
  }

  // Of the reasons that hold, those that nothing else explains.
  [[nodiscard]] Reasons OwnReasons(const Agent& agent) const {
    return blame.IsElsewhere() ? agent.holding.Without(kSilences) : agent.holding;
  }
};

struct IncidentRow {
  int64_t id = 0;
  std::optional<Incident> incident;  // None once it is closed.
};

}  // namespace heartwatch
