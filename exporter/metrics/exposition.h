#pragma once

#include <prometheus/metric_family.h>

#include <span>
#include <vector>

#include "exporter/http/response.h"
#include "exporter/metrics/agent_sample.h"

namespace heartwatch {

inline constexpr std::string_view kExpositionType = "text/plain; version=0.0.4; charset=utf-8";

// Writes `own` and the agents' series in Prometheus's text format, a slice at a time.
void WriteExposition(std::vector<prometheus::MetricFamily> own, std::span<const AgentSample> agents,
                     const Sink& sink);

}  // namespace heartwatch
