// Prometheus's text format. An error quotes no value, since it goes into a page.

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <cmath>

#include "exporter/pushgateway/parsed.h"

namespace heartwatch::push {
namespace {

constexpr size_t kMaxLabelsOfSeries = 1000;

bool IsBlank(char byte) { return byte == ' ' || byte == '\t'; }

absl::Status Malformed(std::string_view what) {
  return absl::InvalidArgumentError(std::string(what));
}

class TextParser {
 public:
  explicit TextParser(Parsed& parsed) : parsed_(parsed) {}

  absl::Status ReadLine(std::string_view line) {
    rest_ = line;
    SkipBlanks();
    if (rest_.empty()) return absl::OkStatus();
    return Take('#') ? ReadComment() : ReadSample();
  }

 private:
  void SkipBlanks() {
    while (!rest_.empty() && IsBlank(rest_[0])) rest_.remove_prefix(1);
  }

  std::string_view TakeBytes(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    SkipBlanks();
    return taken;
  }

  bool Take(char byte) { return rest_.starts_with(byte) && !TakeBytes(1).empty(); }
  std::string_view TakeWord() {
    return TakeBytes(static_cast<size_t>(std::ranges::find_if(rest_, IsBlank) - rest_.begin()));
  }

  // Also sets `suffix_`, if the name is that of a part of a histogram or a summary.
  ParsedFamily& FamilyOf(std::string_view name) {
    suffix_ = {};
    auto& families = parsed_.families;
    if (const auto known = families.find(name); known != families.end()) return known->second;
    const std::string_view stem = name.substr(0, name.rfind('_'));
    const auto whole = families.find(stem);
    if (whole == families.end() ||
        !Contains(SuffixesOf(whole->second.type.value_or(MetricType::kUntyped)),
                  name.substr(stem.size()))) {
      return families[name];
    }
    suffix_ = name.substr(stem.size());
    return whole->second;
  }

  absl::Status ReadComment() {
    const std::string_view keyword = TakeWord();
    if (keyword != "HELP" && keyword != "TYPE") return absl::OkStatus();
    const std::string_view name = TakeWord();
    if (LengthOfName(name, true) != name.size()) return Malformed("invalid metric name in comment");
    if (rest_.empty()) return absl::OkStatus();
    ParsedFamily& family = FamilyOf(name);
    if (parsed_.families.size() > kMaxFamilies) return GroupTooLarge();
    if (keyword == "HELP") return ReadHelp(family);
    if (family.type) return Malformed("second TYPE line for a metric, or TYPE after its samples");
    const std::string type = Lower(TakeWord());
    if (!rest_.empty() || !Contains(kNames<MetricType>, type))
      return Malformed("unknown metric type");
    family.type = ParseName<MetricType>(type);
    return absl::OkStatus();
  }

  absl::Status ReadHelp(ParsedFamily& family) {
    if (family.help) return Malformed("second HELP line for a metric");
    for (size_t i = 0; i < rest_.size(); ++i) {
      if (rest_[i] == '\\' && !IsEscape(++i)) return Malformed("invalid escape sequence");
    }
    family.help = Unescaped(rest_);
    return absl::OkStatus();
  }

  [[nodiscard]] bool IsEscape(size_t at) const {
    return at < rest_.size() && (rest_[at] == '\\' || rest_[at] == 'n' || rest_[at] == '"');
  }

  absl::Status ReadLabel() {
    const std::string_view name = TakeBytes(LengthOfName(rest_, false));
    if (name.empty() || name == "__name__") return Malformed("invalid label name");
    if (!Take('=') || !rest_.starts_with('"'))
      return Malformed("expected '=' and a quoted value after a label's name");
    size_t end = 1;
    bool ascii = true;
    for (; end < rest_.size() && rest_[end] != '"'; ++end) {
      ascii &= static_cast<unsigned char>(rest_[end]) < 0x80;
      if (rest_[end] == '\\' && !IsEscape(++end)) return Malformed("invalid escape sequence");
    }
    if (end == rest_.size()) return Malformed("a label's value has no closing quote");
    labels_.emplace_back(name, TakeBytes(end + 1).substr(1, end - 1));
    if (!ascii && !IsUtf8(labels_.back().second)) return Malformed("a label's value is not UTF-8");
    return absl::OkStatus();
  }

  // Leaves the labels in `labels_`, sorted.
  absl::Status ReadLabels() {
    labels_.clear();
    if (!Take('{')) return absl::OkStatus();
    while (!Take('}')) {
      if (labels_.size() == kMaxLabelsOfSeries)
        return Malformed(fmt::format("the limit for a series is {} labels", kMaxLabelsOfSeries));
      if (absl::Status read = ReadLabel(); !read.ok()) return read;
      if (!Take(',') && !rest_.starts_with('}')) return Malformed("expected ',' or '}'");
    }
    std::ranges::sort(labels_);
    const bool twice =
        std::ranges::adjacent_find(labels_, {}, &LabelViews::value_type::first) != labels_.end();
    return twice ? Malformed("duplicate label names") : absl::OkStatus();
  }

  absl::Status ReadSample() {
    const std::string_view name = TakeBytes(LengthOfName(rest_, true));
    if (name.empty()) return Malformed("invalid metric name");
    ParsedFamily& family = FamilyOf(name);
    const MetricType type = family.type.emplace(family.type.value_or(MetricType::kUntyped));
    if (absl::Status read = ReadLabels(); !read.ok()) return read;
    const std::optional<double> value = ParseFloat(TakeWord());
    if (!value) return Malformed(fmt::format("expected float as value of {}", Shorten(name, 100)));
    if (!rest_.empty()) {
      if (!ParseInteger(TakeWord()) || !rest_.empty())
        return Malformed("expected integer as timestamp");
      parsed_.flaw = TimestampRefusal();
    }
    if (absl::Status room = parsed_.Count(labels_.size()); !room.ok()) return room;
    if (!PointLabelOf(type).empty()) return AddPart(family, type, *value);
    family.metrics.push_back({labels_, *value});
    return absl::OkStatus();
  }

  // Adds a sample of a histogram or a summary. Counts are truncated to whole numbers.
  absl::Status AddPart(ParsedFamily& family, MetricType type, double value) {
    std::optional<double> bound = NAN;
    const auto label =
        std::ranges::find(labels_, PointLabelOf(type), &LabelViews::value_type::first);
    if (label != labels_.end()) {
      bound = ParseFloat(label->second);
      labels_.erase(label);
    }
    if (!bound)
      return Malformed(fmt::format("expected float as value of '{}'", PointLabelOf(type)));

    std::vector<ParsedMetric>& metrics = family.metrics;
    size_t index = metrics.size() - 1;
    if (metrics.empty() || metrics.back().labels != labels_) {
      index = indexes_.try_emplace({&family, labels_}, metrics.size()).first->second;
      if (index == metrics.size()) metrics.push_back({labels_});
    }
    if (suffix_ == "_sum") {
      metrics[index].value = value;
    } else if (suffix_ == "_count") {
      metrics[index].count = std::trunc(value);
    } else if (!std::isnan(*bound)) {
      metrics[index].points.emplace_back(*bound,
                                         type == MetricType::kSummary ? value : std::trunc(value));
    }
    return absl::OkStatus();
  }

  Parsed& parsed_;
  std::string_view rest_;  // Of the line.
  std::string_view suffix_;
  LabelViews labels_;
  absl::flat_hash_map<std::pair<const ParsedFamily*, LabelViews>, size_t> indexes_;
};

}  // namespace

absl::Status ParseText(std::string_view body, Parsed& parsed) {
  TextParser parser(parsed);
  body = WithoutByteOrderMark(body);
  for (size_t number = 1; !body.empty(); ++number) {
    std::string_view line = body.substr(0, body.find('\n'));
    body.remove_prefix(std::min(line.size() + 1, body.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    absl::Status read = parser.ReadLine(line);
    if (absl::IsResourceExhausted(read)) return read;
    if (!read.ok()) {
      return Malformed(fmt::format("text format parsing error in line {}: {}", number,
                                   std::string(read.message())));
    }
  }
  return absl::OkStatus();
}

}  // namespace heartwatch::push
