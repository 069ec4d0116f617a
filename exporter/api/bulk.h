#pragma once

#include <string>
#include <vector>

#include "exporter/api/call.h"

namespace heartwatch {

// Of a body that lists agents.
inline constexpr size_t kMaxListBytes = 32 << 20;

inline constexpr size_t kMostSelected = 100'000;
absl::Status TooManySelected();

// Reads the JSON list that is a body's `agents`, and puts it in order. It is refused whole if it
// has an id that the caller may not control.
absl::StatusOr<std::vector<std::string>> ReadAgentList(const Call& call, std::string_view json);

}  // namespace heartwatch
