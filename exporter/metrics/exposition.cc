#include "exporter/metrics/exposition.h"

#include <prometheus/text_serializer.h>

#include <sstream>

#include "exporter/metrics/families.h"

namespace heartwatch {
namespace {

using prometheus::MetricFamily;
using prometheus::MetricType;

constexpr size_t kAgentsPerSlice = 1000;

MetricFamily CountByState(const std::deque<AgentSample>& agents) {
  MetricFamily family{
      "heartwatch_agents", "Agents that are up, idle or down.", MetricType::Gauge, {}};
  for (const std::string& state : AllNames<State>()) {
    family.metric.emplace_back().label = {{"state", state}};
  }
  for (const AgentSample& agent : agents)
    ++family.metric[static_cast<size_t>(agent.state)].gauge.value;
  return family;
}

}  // namespace

void WriteExposition(std::vector<MetricFamily> own, const std::deque<AgentSample>& agents,
                     const Sink& sink) {
  const prometheus::TextSerializer serializer;
  own.push_back(CountByState(agents));
  if (!sink(serializer.Serialize(own))) return;
  SeriesList series;
  for (const AgentFamily& family : AgentFamilies()) {
    const std::string name = "heartwatch_" + std::string(family.name);
    const MetricType type = name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge;
    sink(serializer.Serialize({MetricFamily{name, std::string(family.help), type, {}}}));
    for (size_t first = 0; first < agents.size(); first += kAgentsPerSlice) {
      series.Restart(name, type);
      for (size_t i = first; i < std::min(first + kAgentsPerSlice, agents.size()); ++i) {
        family.add(agents[i], series);
      }
      const std::string text = serializer.Serialize(series.Finish());
      if (!sink(std::string_view(text).substr(text.find('\n') + 1))) return;
    }
  }
}

}  // namespace heartwatch
