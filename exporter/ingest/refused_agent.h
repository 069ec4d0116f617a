#pragma once

#include <absl/status/status.h>
#include <absl/strings/cord.h>

#include <string>

// The error that refuses a report can carry the id of its agent, for the trace that it leaves.

namespace heartwatch {

inline constexpr const char* kAgentPayload = "heartwatch/agent";

inline absl::Status RefusedFor(const std::string& agent, absl::Status error) {
  error.SetPayload(kAgentPayload, absl::Cord(agent));
  return error;
}

// Empty if it is not known.
inline std::string RefusedAgent(const absl::Status& error) {
  return std::string(error.GetPayload(kAgentPayload).value_or(absl::Cord()));
}

}  // namespace heartwatch
