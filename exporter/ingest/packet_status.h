#pragma once

#include <absl/status/status.h>

#include <string_view>

#include "evaluator/policy/heartbeat.h"

namespace heartwatch {

// A packet's fields that say how things are, as they were sent. An empty one is absent.
struct PacketStatus {
  std::string_view status;
  std::string_view state;
  bool has_type = false;
};

// Sets the heartbeat's `status`, and its `type` if the packet has none and the word tells of a run.
// Call it once the other fields are read.
absl::Status ApplyStatus(const PacketStatus& said, Heartbeat& beat);

}  // namespace heartwatch
