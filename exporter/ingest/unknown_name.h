#pragma once

#include <absl/status/status.h>
#include <fmt/core.h>

#include "evaluator/base/text.h"

namespace heartwatch {

// Such as "unknown field 'startsAt'; expected match, duration".
inline absl::Status UnknownName(std::string_view what, std::string_view given,
                                std::span<const std::string> known) {
  constexpr size_t kLongestQuoted = 60;
  return absl::InvalidArgumentError(fmt::format("unknown {} '{}'; expected {}", what,
                                                Shorten(OneLine(given), kLongestQuoted),
                                                known.empty() ? "none" : Join(known, ", ")));
}

}  // namespace heartwatch
