#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <string_view>

#include "evaluator/policy/heartbeat.h"
#include "exporter/ingest/terms.h"

namespace heartwatch {

enum class Action : uint8_t {
  kWait,
  kAck,
  kUnack,
  kArchive,
  kSilence,
  kCover,
  kReload,
  kRefuse,
  kDisconnect,
  kAccept,
  kShutdown,
  kBoot
};
constexpr auto NamesOf(Action) {
  return Names("wait", "ack", "unack", "archive", "silence", "cover", "reload", "refuse",
               "disconnect", "accept", "shutdown", "boot");
}

// One line of a timeline for `simulate`: a heartbeat, or with `do` a control line.
struct TimelineLine {
  Time at;
  std::optional<Action> action;
  Heartbeat beat;  // For `ack`, `unack` and `archive`, only its id.
  std::string match;
  SilenceTerms silence;
  std::string rotation;
  CoverTerms cover;
  std::string config;    // The file that a reload reads.
  std::string receiver;  // That refuses, is disconnected or accepts.
};

absl::StatusOr<TimelineLine> ReadTimelineLine(std::string_view json);

}  // namespace heartwatch
