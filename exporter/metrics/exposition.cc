#include "exporter/metrics/exposition.h"

#include <prometheus/text_serializer.h>

#include "exporter/metrics/families.h"

namespace heartwatch {
namespace {

using prometheus::MetricFamily;
using prometheus::MetricType;

constexpr size_t kBytesPerWrite = 128 << 10;

MetricFamily CountByState(std::span<const AgentSample> agents) {
  MetricFamily family{
      "heartwatch_agents", "Agents that are up, idle, down or paused.", MetricType::Gauge, {}};
  for (const std::string& state : AllNames<State>()) {
    family.metric.emplace_back().label = {{"state", state}};
  }
  for (const AgentSample& agent : agents)
    ++family.metric[static_cast<size_t>(agent.state)].gauge.value;
  return family;
}

}  // namespace

void WriteExposition(std::vector<MetricFamily> own, std::span<const AgentSample> agents,
                     const Sink& sink) {
  own.push_back(CountByState(agents));
  const prometheus::TextSerializer serializer;
  if (!sink(serializer.Serialize(own))) return;

  SeriesText series;
  for (const AgentFamily& family : AgentFamilies()) {
    const std::string name = family.FullName();
    const MetricType type = family.IsCounter() ? MetricType::Counter : MetricType::Gauge;
    std::string heading = serializer.Serialize({{name, std::string(family.help), type, {}}});
    series.Restart(name);
    for (const AgentSample& agent : agents) {
      family.add(agent, series);
      const std::string_view lines = series.text();
      if (lines.size() < (&agent == &agents.back() ? 1 : kBytesPerWrite)) continue;
      if (!sink(std::exchange(heading, "")) || !sink(lines)) return;
      series.Clear();
    }
  }
}

}  // namespace heartwatch
