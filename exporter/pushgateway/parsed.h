#pragma once

#include <absl/status/statusor.h>

#include <forward_list>
#include <map>

#include "evaluator/push/group.h"

namespace heartwatch::push {

// Names and values, with the values escaped as in a scrape.
using LabelViews = std::vector<std::pair<std::string_view, std::string_view>>;

// One labelled counter, gauge, histogram or summary.
struct ParsedMetric {
  LabelViews labels;
  double value = 0;  // Or the sum.
  double count = 0;
  std::vector<std::pair<double, double>> points{};  // Each bucket's or quantile's bound and value.
};

struct ParsedFamily {
  std::optional<MetricType> type;
  std::optional<std::string> help;
  std::vector<ParsedMetric> metrics;
};

// A parsed push body, in either format. It points into the body, which must outlive it.
class Parsed {
 public:
  // Keeps a label's value, escaped, for as long as this lasts.
  std::string_view Keep(std::string_view value);

  // Counts one more series. It fails once a group would have too many.
  absl::Status Count(size_t labels = 0);

  std::map<std::string_view, ParsedFamily> families;
  absl::Status flaw;  // Why the push is refused, although it could be parsed.

 private:
  std::forward_list<std::string> texts_;
  size_t series_ = 0;
  size_t labels_ = 0;
};

inline constexpr std::string_view kPushTime = "push_time_seconds";
inline constexpr std::string_view kPushFailureTime = "push_failure_time_seconds";

// In the operator's scrape, it tells apart the groups that tenants have named alike.
inline constexpr std::string_view kTenantLabel = "heartwatch_tenant";

inline absl::Status TimestampRefusal() {
  return absl::InvalidArgumentError("pushed metrics must not have timestamps");
}

// The label that a histogram's or a summary's points have.
inline std::string_view PointLabelOf(MetricType type) {
  return type == MetricType::kHistogram ? "le" : type == MetricType::kSummary ? "quantile" : "";
}

// The length of the metric name, or else label name, that `text` starts with.
size_t LengthOfName(std::string_view text, bool of_metric);
bool IsPushableLabel(std::string_view name);

// Floats as Go reads and writes them. Dashboards match on how a bucket's bound is spelt.
std::optional<double> ParseFloat(std::string_view text);
void AppendFloat(double value, std::string& to);

// Text 0.0.4.
absl::Status ParseText(std::string_view body, Parsed& parsed);

// Messages of io.prometheus.client.MetricFamily, each with its length in front.
absl::Status ParseProtobuf(std::string_view body, Parsed& parsed);
bool IsProtobuf(std::string_view content_type);

// The series that a group with these labels gets from the push.
absl::StatusOr<MetricsPtr> Render(Parsed& parsed, const Labels& group);

// From the segments of a path that follow `/metrics`.
absl::StatusOr<Labels> ParseGroupLabels(std::span<const std::string> path);
absl::Status CheckGroupLabels(const Labels& labels);

}  // namespace heartwatch::push
