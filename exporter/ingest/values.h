#pragma once

#include <absl/status/status.h>

#include <string_view>

#include "evaluator/policy/ended_run.h"

// The numbers that a run reports. A bad one is left out and the rest are kept, so an error from
// here is never a reason to refuse the report.

namespace heartwatch {

inline constexpr size_t kMaxValuesBytes = 64 << 10;

// An empty number is none, as an unset shell variable leaves it.
absl::Status AddValue(std::string_view name, std::string_view number, Values& values);

// From a JSON object, or from lines of `name=number`.
absl::Status AddValues(std::string_view text, Values& values);

}  // namespace heartwatch
