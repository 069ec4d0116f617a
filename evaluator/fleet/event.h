#pragma once

#include <optional>
#include <string>

#include "evaluator/policy/hold.h"
#include "evaluator/policy/settings.h"

namespace heartwatch {

enum class EventType : uint8_t {
  kDown,
  kRecovered,
  kAcknowledged,
  kArchived,
  kStopCommand,
  kWorsened,
  kPaused,
  kResumed,
  kDeclared,
  kUnacknowledged,
};
constexpr auto NamesOf(EventType) {
  return Names("AGENT_DOWN", "AGENT_RECOVERED", "AGENT_ACKNOWLEDGED", "AGENT_ARCHIVED",
               "AGENT_STOP_COMMAND", "AGENT_WORSENED", "AGENT_PAUSED", "AGENT_RESUMED",
               "AGENT_DECLARED", "AGENT_UNACKNOWLEDGED");
}

// The detail of an AGENT_RESUMED that no report brought about.
inline constexpr std::string_view kResumedOnRequest = "on request";

// The detail of an AGENT_DOWN that opens no incident, as the last one is still open.
inline constexpr std::string_view kWhileFlapping = "while flapping";

// The result of an AGENT_ARCHIVED, for when the event that began that state has gone.
inline constexpr std::string_view kWhileDown = "while down";
inline constexpr std::string_view kWhilePaused = "while paused";

// Its times are wall times.
struct Event {
  int64_t id = 0;
  EventType type = EventType::kDown;
  Time at;
  std::string agent;

  // For AGENT_DOWN and AGENT_WORSENED. The first two are also for AGENT_RECOVERED, where the reason
  // is the one that ended.
  Reason reason = Reason::kHeartbeatStale;
  std::optional<Time> last_heartbeat{};
  Duration silent_for{};

  // Of a stop command: "ran", "failed" or "skipped". Of an archiving: kWhileDown or kWhilePaused.
  std::string result{};
  std::string detail{};
  std::string by{};  // Who did it, if that is known.

  std::string message{};  // For AGENT_DOWN and AGENT_WORSENED: what the agent said of its failure.
  std::optional<Time> known_since{};  // For AGENT_ARCHIVED: when the watch that it ends began.
  std::vector<PastHold> held{};       // For one that ends an incident: what held its pages.

  [[nodiscard]] bool EndsIncident() const {
    return type == EventType::kRecovered || type == EventType::kArchived ||
           type == EventType::kPaused;
  }
};

// Its public form, as one line.
std::string EventJson(const Event& event);
// As much of it as that form has.
Event EventFromJson(std::string_view text);

}  // namespace heartwatch
