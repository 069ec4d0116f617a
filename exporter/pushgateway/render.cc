// Turns what was pushed into the lines of a scrape, and refuses what would break one.

#include <fmt/core.h>

#include <cmath>

#include "exporter/pushgateway/parsed.h"

namespace heartwatch::push {
namespace {

absl::Status Improper(std::string_view metric, std::string_view what) {
  return absl::InvalidArgumentError(
      fmt::format("the metric \"{}\" {}", Shorten(OneLine(metric), 100), what));
}

absl::Status CheckName(std::string_view name, MetricType type) {
  if (name.empty() || LengthOfName(name, true) != name.size())
    return Improper(name, "has an invalid name");
  if (name.starts_with("heartwatch_") || (name == "heartwatch" && !SuffixesOf(type).empty()))
    return Improper(name, "has a name that is reserved for heartwatch's own");
  return absl::OkStatus();
}

class Renderer {
 public:
  Renderer(Parsed& parsed, const Labels& group) {
    group_.reserve(group.size());
    for (const auto& [name, value] : group) group_.emplace_back(name, parsed.Keep(value));
  }

  absl::Status Add(std::string_view name, const ParsedFamily& family) {
    name_ = name;
    const MetricType type = family.type.value_or(MetricType::kUntyped);
    if (absl::Status proper = CheckName(name, type); !proper.ok()) return proper;
    lines_.clear();
    for (const ParsedMetric& metric : family.metrics) {
      if (absl::Status proper = SetLabels(metric.labels, type); !proper.ok()) return proper;
      const size_t bytes = (metric.points.size() + 1) * (name.size() + label_text_.size());
      if (metrics_.text().size() + lines_.size() + bytes > kMaxBytes) return GroupTooLarge();
      AddMetric(metric, type);
    }
    std::string help = family.help.value_or("");
    if (!IsPrintableAscii(help) || help.find('\\') != std::string::npos)
      help = Replace(Replace(RepairUtf8(help), "\\", "\\\\"), "\n", "\\n");
    metrics_.Add({name, type, help, lines_});
    return absl::OkStatus();
  }

  MetricsPtr Finish() {
    metrics_.ShrinkToFit();
    return std::make_shared<const Metrics>(std::move(metrics_));
  }

 private:
  // The group's labels overwrite the metric's own. An empty `instance` keeps Prometheus from adding
  // the scrape target's.
  absl::Status SetLabels(const LabelViews& own, MetricType type) {
    constexpr auto kName = &LabelViews::value_type::first;
    labels_ = group_;
    for (const auto& label : own) {
      if (!IsPushableLabel(label.first)) return Improper(name_, "has a label with an invalid name");
      if (!std::ranges::binary_search(group_, label.first, {}, kName)) labels_.push_back(label);
    }
    const auto has = [&](std::string_view name) {
      return std::ranges::find(labels_, name, kName) != labels_.end();
    };
    if (!has("instance")) labels_.emplace_back("instance", "");
    if (has(PointLabelOf(type)))
      return Improper(name_, fmt::format("must not have an explicit '{}'", PointLabelOf(type)));
    std::ranges::sort(labels_, {}, kName);
    if (std::ranges::adjacent_find(labels_, {}, kName) != labels_.end())
      return Improper(name_, "has two labels with the same name");
    label_text_.clear();
    for (const auto& [name, value] : labels_)
      label_text_.append(label_text_.empty() ? "{" : "\",")
          .append(name)
          .append("=\"")
          .append(value);
    return absl::OkStatus();
  }

  void AddMetric(const ParsedMetric& metric, MetricType type) {
    const std::string_view label = PointLabelOf(type);
    if (label.empty()) return AddLine("", metric.value);
    const bool histogram = type == MetricType::kHistogram;
    for (const auto& [bound, value] : metric.points)
      AddLine(histogram ? "_bucket" : "", value, label, bound);
    const auto is_last = [](const auto& point) { return point.first == HUGE_VAL; };
    if (histogram && std::ranges::none_of(metric.points, is_last))
      AddLine("_bucket", metric.count, label, HUGE_VAL);
    AddLine("_sum", metric.value);
    AddLine("_count", metric.count);
  }

  void AddLine(std::string_view suffix, double value, std::string_view label = "",
               double bound = 0) {
    lines_.append(name_).append(suffix).append(label_text_);
    if (!label.empty()) {
      lines_.append("\",").append(label).append("=\"");
      AppendFloat(bound, lines_);
    }
    lines_ += "\"} ";
    AppendFloat(value, lines_);
    lines_ += '\n';
  }

  LabelViews group_;
  Metrics metrics_;
  std::string_view name_;
  std::string lines_;
  LabelViews labels_;
  std::string label_text_;  // From the brace up to the last value's closing quote, without that.
};

}  // namespace

absl::StatusOr<MetricsPtr> Render(Parsed& parsed, const Labels& group) {
  if (!parsed.flaw.ok()) return parsed.flaw;
  Renderer renderer(parsed, group);
  for (const auto& [name, family] : parsed.families) {
    if (family.metrics.empty() || name == kPushTime || name == kPushFailureTime) continue;
    if (absl::Status added = renderer.Add(name, family); !added.ok()) return added;
  }
  return renderer.Finish();
}

}  // namespace heartwatch::push
