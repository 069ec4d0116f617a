#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace heartwatch {

// What one part of a ping says about a run.
struct PingSignal {
  // Where two parts differ, the later of these prevails.
  enum class Kind : uint8_t { kFinish, kStart, kLog, kFail };

  Kind kind = Kind::kFinish;
  std::optional<int64_t> exit_code{};

  [[nodiscard]] bool IsFailure() const { return kind == Kind::kFail || exit_code.value_or(0) != 0; }
  bool operator==(const PingSignal&) const = default;
};

// What two parts of one ping say together. It is a failure if either is.
PingSignal Combined(const PingSignal& first, const PingSignal& second);

// Of a segment of the path: a status word, `log`, or an exit code.
std::optional<PingSignal> ParseSignal(std::string_view text);

// Whether a parameter or a field by this name holds a status word or an exit code.
bool IsSignalName(std::string_view name);

// What such a parameter or field says, or why its value cannot be read.
absl::StatusOr<PingSignal> ReadNamedSignal(std::string_view name, std::string_view value);

}  // namespace heartwatch
