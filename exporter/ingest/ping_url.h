#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "exporter/ingest/ping_signal.h"

namespace heartwatch {

// What follows the agent in a ping URL, as scripts put it together.
struct PingUrl {
  std::vector<PingSignal> signals;  // From the path, and any that was appended to the query.
  std::vector<std::pair<std::string, std::string>> parameters;

  // The last by that name, in any letter case.
  [[nodiscard]] std::optional<std::string> Find(std::string_view name) const;
};

// Whether a parameter holds the run's values, as `values` and `value.rows` do.
bool IsValuesName(std::string_view name);

// `segments` are decoded, and `query` is not. Gives nothing if a segment is no signal.
std::optional<PingUrl> ParsePingUrl(std::span<const std::string> segments, std::string_view query);

}  // namespace heartwatch
