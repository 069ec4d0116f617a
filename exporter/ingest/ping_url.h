#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heartwatch {

// What a ping URL says about a run.
struct PingSignal {
  enum class Kind : uint8_t { kFinish, kStart, kLog, kFail };

  Kind kind = Kind::kFinish;
  std::optional<int64_t> exit_code{};

  [[nodiscard]] bool IsFailure() const { return kind == Kind::kFail || exit_code.value_or(0) != 0; }
  bool operator==(const PingSignal&) const = default;
};

// What follows the agent in a ping URL, as scripts put it together.
struct PingUrl {
  std::vector<PingSignal> signals;  // From the path, and any that was appended to the query.
  std::vector<std::pair<std::string, std::string>> parameters;

  // The last by that name, in any letter case.
  [[nodiscard]] std::optional<std::string> Find(std::string_view name) const;
};

// `segments` are decoded, and `query` is not. Gives nothing if a segment is no signal.
std::optional<PingUrl> ParsePingUrl(std::span<const std::string> segments, std::string_view query);

}  // namespace heartwatch
