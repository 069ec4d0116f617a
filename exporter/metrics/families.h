#pragma once

#include <prometheus/metric_family.h>

#include <span>
#include <string_view>

#include "exporter/metrics/agent_sample.h"

namespace heartwatch {

// Fills a family with series. It is used again and again, so that a series costs no allocation.
class SeriesList {
 public:
  void Restart(const std::string& name, prometheus::MetricType type);

  // Returns the series' labels, of which the first is the agent and `more` are left to fill.
  std::span<prometheus::ClientMetric::Label> Add(const AgentSample& agent, double value,
                                                 size_t more = 0);

  // The one family, in the form that a serializer takes.
  const std::vector<prometheus::MetricFamily>& Finish();

 private:
  std::vector<prometheus::MetricFamily> family_{1};
  size_t used_ = 0;
};

// A metric with series for each agent.
struct AgentFamily {
  std::string_view name;
  std::string_view help;
  void (*add)(const AgentSample& agent, SeriesList& series);
};

std::span<const AgentFamily> AgentFamilies();

}  // namespace heartwatch
