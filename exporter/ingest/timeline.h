#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <string_view>

#include "evaluator/policy/heartbeat.h"

namespace heartwatch {

enum class Action : uint8_t { kWait, kAck, kArchive, kSilence, kShutdown, kBoot };
constexpr auto NamesOf(Action) {
  return Names("wait", "ack", "archive", "silence", "shutdown", "boot");
}

// One line of a timeline for `simulate`: a heartbeat, or with `do` a control line.
struct TimelineLine {
  Time at;
  std::optional<Action> action;
  Heartbeat beat;  // For `ack` and `archive`, only its id.
  std::string match;
  Duration duration{};
};

absl::StatusOr<TimelineLine> ReadTimelineLine(std::string_view json);

}  // namespace heartwatch
