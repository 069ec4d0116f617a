#pragma once

#include <span>
#include <string>
#include <string_view>

#include "exporter/metrics/agent_sample.h"
#include "exporter/metrics/series.h"

namespace heartwatch {

// A metric with series for each agent.
struct AgentFamily {
  std::string_view name;
  std::string_view help;
  void (*add)(const AgentSample& agent, SeriesText& series);
  std::string_view labels{};  // Besides `agent`, with spaces between.

  [[nodiscard]] std::string FullName() const { return "heartwatch_" + std::string(name); }
  [[nodiscard]] bool IsCounter() const { return name.ends_with("_total"); }
};

std::span<const AgentFamily> AgentFamilies();

}  // namespace heartwatch
