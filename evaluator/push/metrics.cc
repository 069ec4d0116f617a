#include "evaluator/push/metrics.h"

#include <absl/hash/hash.h>
#include <fmt/compile.h>

#include <charconv>

namespace heartwatch::push {
namespace {

// Returns the text before `end`, and takes both off `text`.
std::string_view TakeUntil(std::string_view& text, char end) {
  const std::string_view taken = text.substr(0, text.find(end));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

}  // namespace

absl::Status GroupTooLarge() {
  return absl::ResourceExhaustedError(
      fmt::format("the limit for one group is {} series, {} metric names and {} MiB", kMaxSeries,
                  kMaxFamilies, kMaxBytes >> 20));
}

std::span<const std::string_view> SuffixesOf(MetricType type) {
  static constexpr auto kSuffixes = Names("_sum", "_count", "_bucket");
  if (type == MetricType::kHistogram) return kSuffixes;
  return {kSuffixes.data(), type == MetricType::kSummary ? 2U : 0U};
}

void Family::ForEachSample(absl::FunctionRef<void(std::string_view, double)> visit) const {
  for (std::string_view rest = lines; !rest.empty();) {
    const std::string_view line = TakeUntil(rest, '\n');
    std::string_view number = line.substr(line.rfind(' ') + 1);
    if (number.starts_with('+')) number.remove_prefix(1);
    double value = 0;
    std::from_chars(number.begin(), number.end(), value);
    visit(line.substr(0, line.find('{')), value);
  }
}

// A family's lines follow the heading `#NAME TYPE MILLISECONDS HELP`. That is the store's format.
void Metrics::AddText(const Family& family) {
  const auto here = [this] { return static_cast<uint32_t>(text_.size()); };
  Entry entry{};
  entry.type = family.type;
  entry.pushed_at = family.pushed_at.value_or(Time());
  entry.first_series = static_cast<uint32_t>(series_.size());
  entry.name = here() + 1;
  entry.name_size = static_cast<uint32_t>(family.name.size());
  text_.append("#").append(family.name).append(" ").append(Name(family.type)).append(" ");
  text_.append(fmt::format_int(UnixMillis(entry.pushed_at)).c_str()).append(" ");
  entry.help = here();
  text_.append(family.help).append("\n");
  entry.lines = here();
  text_.append(family.lines);
  entry.end = here();
  entries_.push_back(entry);
}

void Metrics::Add(const Family& family) {
  AddText(family);
  for (std::string_view rest = family.lines; !rest.empty();) {
    const std::string_view line = TakeUntil(rest, '\n');
    series_.push_back(absl::Hash<std::string_view>()(line.substr(0, line.rfind(' '))));
  }
}

void Metrics::Copy(const Metrics& from, size_t index, std::optional<Time> pushed_at) {
  Family family = from[index];
  if (!family.pushed_at) family.pushed_at = pushed_at;
  AddText(family);
  const std::span<const uint64_t> series = from.SeriesOf(index);
  series_.insert(series_.end(), series.begin(), series.end());
}

void Metrics::ShrinkToFit() {
  text_.shrink_to_fit();
  entries_.shrink_to_fit();
  series_.shrink_to_fit();
}

std::optional<Metrics> Metrics::FromText(std::string_view text) {
  Metrics metrics;
  metrics.text_.reserve(text.size());
  while (!text.empty()) {
    std::string_view heading = TakeUntil(text, '\n');
    const std::string_view name = TakeUntil(heading, ' ');
    const std::optional<MetricType> type = ParseName<MetricType>(TakeUntil(heading, ' '));
    const std::optional<int64_t> millis = ParseInteger(TakeUntil(heading, ' '));
    const size_t next = text.find("\n#");
    const std::string_view lines = next == std::string_view::npos ? text : text.substr(0, next + 1);
    if (!name.starts_with('#') || !type || !millis || !lines.ends_with('\n')) return std::nullopt;
    metrics.Add({name.substr(1), *type, heading, lines, Time(Duration(*millis))});
    text.remove_prefix(lines.size());
  }
  metrics.ShrinkToFit();
  return metrics;
}

MetricsPtr Metrics::Merge(const Metrics& old, std::optional<Time> old_pushed_at,
                          const MetricsPtr& posted) {
  const auto name_in = [](const Metrics& metrics) {
    return [&metrics](const Entry& entry) { return metrics.NameOf(entry); };
  };
  if (std::ranges::includes(posted->entries_, old.entries_, {}, name_in(*posted), name_in(old)))
    return posted;

  std::vector<std::pair<const Metrics*, size_t>> parts;
  size_t next = 0;
  for (size_t index = 0; index < old.size(); ++index) {
    const std::string_view name = old[index].name;
    while (next < posted->size() && (*posted)[next].name <= name)
      parts.emplace_back(posted.get(), next++);
    if (next == 0 || (*posted)[next - 1].name != name) parts.emplace_back(&old, index);
  }
  while (next < posted->size()) parts.emplace_back(posted.get(), next++);

  constexpr size_t kDigitsOfTime = 13;
  size_t bytes = 0;
  for (const auto& [from, index] : parts)
    bytes += from->entries_[index].end - from->entries_[index].name + kDigitsOfTime;
  const auto merged = std::make_shared<Metrics>();
  merged->text_.reserve(bytes);
  merged->entries_.reserve(parts.size());
  for (const auto& [from, index] : parts)
    merged->Copy(*from, index, from == &old ? old_pushed_at : std::nullopt);
  merged->series_.shrink_to_fit();
  return merged;
}

Family Metrics::operator[](size_t index) const {
  const Entry& entry = entries_[index];
  const std::string_view text = text_;
  return {NameOf(entry), entry.type, text.substr(entry.help, entry.lines - 1 - entry.help),
          text.substr(entry.lines, entry.end - entry.lines),
          entry.pushed_at == Time() ? std::nullopt : std::optional(entry.pushed_at)};
}

std::optional<Family> Metrics::Find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(entries_, name, {},
                                              [this](const Entry& entry) { return NameOf(entry); });
  if (found == entries_.end() || NameOf(*found) != name) return std::nullopt;
  return (*this)[static_cast<size_t>(found - entries_.begin())];
}

std::span<const uint64_t> Metrics::SeriesOf(size_t index) const {
  const size_t end = index + 1 < size() ? entries_[index + 1].first_series : series_.size();
  return series().first(end).subspan(entries_[index].first_series);
}

bool Metrics::HasSameSeries(const Metrics& other) const {
  const auto same = [](const Entry& left, const Entry& right) {
    return left.type == right.type && left.first_series == right.first_series;
  };
  return series_ == other.series_ && std::ranges::equal(entries_, other.entries_, same);
}

const MetricsPtr& NoMetrics() {
  static const MetricsPtr none = std::make_shared<const Metrics>();
  return none;
}

}  // namespace heartwatch::push
