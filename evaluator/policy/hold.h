#pragma once

#include <optional>
#include <string>

#include "evaluator/base/names.h"
#include "evaluator/base/time.h"

namespace heartwatch {

// What keeps an agent from being paged, and until when.
struct Hold {
  enum class By : uint8_t {
    kSilence,
    kMaintenance,
    kAcknowledgement,
    kLateParent,
    kRecoveredCause,
    kCause,
    kLateRun,
  };
  By by = By::kSilence;
  Time until = kNever;
  std::string cause;  // The other agent that the hold comes from, if any.

  // A cause does not stop the escalation: steps fire, and their pages go into the cause's incident.
  [[nodiscard]] bool StopsSteps() const { return by != By::kCause; }
  [[nodiscard]] bool Silences() const { return by == By::kSilence || by == By::kMaintenance; }
  // Whether a person asked for the hold.
  [[nodiscard]] bool Hushes() const { return Silences() || by == By::kAcknowledgement; }
};
constexpr auto NamesOf(Hold::By) {
  return Names("silence", "maintenance", "acknowledgement", "late-parent", "recovered-cause",
               "cause", "late-run");
}

// A hold as an incident's history keeps it. Its times are wall times.
struct PastHold {
  Hold::By by = Hold::By::kSilence;
  std::string cause;
  Time from;
  std::optional<Time> until{};  // None while it lasts.
};

}  // namespace heartwatch
