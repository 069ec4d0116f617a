#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "evaluator/base/names.h"
#include "evaluator/base/time.h"

namespace heartwatch::push {

// Limits for one group. They keep a push from holding the core's lock for long.
inline constexpr size_t kMaxSeries = 100'000;
inline constexpr size_t kMaxFamilies = 10'000;
inline constexpr size_t kMaxBytes = 32 << 20;
absl::Status GroupTooLarge();

// Numbered as in Prometheus's protobuf.
enum class MetricType : uint8_t { kCounter, kGauge, kSummary, kUntyped, kHistogram };
constexpr auto NamesOf(MetricType) {
  return Names("counter", "gauge", "summary", "untyped", "histogram");
}

// What the series of a histogram or a summary add to its name.
std::span<const std::string_view> SuffixesOf(MetricType type);

// One metric of one group, in the text of a scrape.
struct Family {
  std::string_view name;
  MetricType type = MetricType::kUntyped;
  std::string_view help;            // Escaped.
  std::string_view lines;           // Each is `name{labels} value`, with the group's labels.
  std::optional<Time> pushed_at{};  // Wall time. None if it came with the group's last push.

  void ForEachSample(absl::FunctionRef<void(std::string_view name, double value)> visit) const;
};

// All of a group's families, in order of name. They are kept as one text, which a scrape copies and
// the store takes as it is. Once shared they never change, so any thread may read them.
class Metrics {
 public:
  // None if `text` did not come from text().
  static std::optional<Metrics> FromText(std::string_view text);

  // The families of `posted`, and those of `old` that it does not name.
  static std::shared_ptr<const Metrics> Merge(const Metrics& old, std::optional<Time> old_pushed_at,
                                              const std::shared_ptr<const Metrics>& posted);

  void Add(const Family& family);
  void ShrinkToFit();

  [[nodiscard]] size_t size() const { return entries_.size(); }
  [[nodiscard]] Family operator[](size_t index) const;
  [[nodiscard]] std::optional<Family> Find(std::string_view name) const;

  // A hash of each series' name and labels, for all families or for one.
  [[nodiscard]] std::span<const uint64_t> series() const { return series_; }
  [[nodiscard]] std::span<const uint64_t> SeriesOf(size_t index) const;

  // Whether the two differ only in values and help texts.
  [[nodiscard]] bool HasSameSeries(const Metrics& other) const;

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  // Where a family's parts are in `text_` and `series_`.
  struct Entry {
    uint32_t name;
    uint32_t name_size;
    uint32_t help;
    uint32_t lines;
    uint32_t end;
    uint32_t first_series;
    Time pushed_at;
    MetricType type;
  };

  void AddText(const Family& family);
  void Copy(const Metrics& from, size_t index, std::optional<Time> pushed_at);
  [[nodiscard]] std::string_view NameOf(const Entry& entry) const {
    return std::string_view(text_).substr(entry.name, entry.name_size);
  }

  std::string text_;
  std::vector<Entry> entries_;
  std::vector<uint64_t> series_;
};

using MetricsPtr = std::shared_ptr<const Metrics>;

const MetricsPtr& NoMetrics();

}  // namespace heartwatch::push
