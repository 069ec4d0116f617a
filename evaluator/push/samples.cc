#include "evaluator/push/samples.h"

#include <cmath>

namespace heartwatch::push {
namespace {

// A smaller number is a count, a flag or a duration.
constexpr double kEarliestSuccess = 1e9;

bool IsGauge(const Family& family) {
  return family.type == MetricType::kGauge || family.type == MetricType::kUntyped;
}

bool IsNamedForSuccess(std::string_view name) {
  const auto has = [&](std::string_view word) { return name.find(word) != std::string_view::npos; };
  if (!has("success") || has("unsuccess") || has("duration") || has("runtime") || has("since"))
    return false;
  return has("timestamp") || has("unixtime") ||
         (has("last") && (name.ends_with("success") || name.ends_with("_seconds") ||
                          name.ends_with("_time") || name.ends_with("_run")));
}

void AddExpected(const Family& family, const std::string& name, const ValueBounds& bounds,
                 Values& values) {
  family.ForEachSample([&](std::string_view sample, double value) {
    if (sample != name || !std::isfinite(value)) return;
    const bool out = value < bounds.min.value_or(value) || value > bounds.max.value_or(value);
    if (const auto [known, added] = values.try_emplace(name, value); out) known->second = value;
  });
}

}  // namespace

Values ValuesOf(const Metrics& metrics, const ExpectedValues& expected) {
  Values values;
  for (const auto& [name, bounds] : expected) {
    std::optional<Family> family = metrics.Find(name);
    if (const std::string_view stem = std::string_view(name).substr(0, name.rfind('_')); !family) {
      family = metrics.Find(stem);
      if (!family || !Contains(SuffixesOf(family->type), name.substr(stem.size()))) continue;
    }
    AddExpected(*family, name, bounds, values);
  }
  for (size_t i = 0; i < metrics.size() && values.size() < kMaxValues; ++i) {
    const Family family = metrics[i];
    if (!IsGauge(family) || metrics.SeriesOf(i).size() > 1 ||
        family.name.size() > kMaxValueNameBytes || IsNamedForSuccess(family.name)) {
      continue;
    }
    // Client libraries add these by themselves, and they would crowd out the job's own.
    if (family.name.starts_with("go_") || family.name.starts_with("process_") ||
        family.name.starts_with("nodejs_") || family.name.ends_with("_created")) {
      continue;
    }
    family.ForEachSample([&](std::string_view name, double value) {
      if (std::isfinite(value)) values.emplace(name, value);
    });
  }
  return values;
}

std::optional<LastSuccess> LastSuccessOf(const Metrics& metrics) {
  std::optional<LastSuccess> oldest;
  for (size_t i = 0; i < metrics.size(); ++i) {
    const Family family = metrics[i];
    if (!IsGauge(family) || !IsNamedForSuccess(family.name)) continue;
    family.ForEachSample([&](std::string_view name, double value) {
      const std::optional<Timestamp> time = FromUnixNumber(value);
      // A time that was never set is 0, but so is a flag named `last_success`.
      const bool never = value == 0 && !name.ends_with("success") && !name.ends_with("_run");
      if (time && (value >= kEarliestSuccess || never) && (!oldest || time->time < oldest->at))
        oldest = {Shorten(name, kMaxAgentIdBytes), time->time};
    });
  }
  return oldest;
}

}  // namespace heartwatch::push
