#include "exporter/pushgateway/listing.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <simdjson.h>

#include "evaluator/base/json.h"
#include "exporter/pushgateway/parsed.h"
#include "exporter/pushgateway/scrape.h"

namespace heartwatch::push {
namespace {

using simdjson::dom::element;
using simdjson::dom::object;

constexpr auto kMembersOfGroup = Names("labels", "last_push_successful");

std::string_view PointsKeyOf(MetricType type) {
  return type == MetricType::kSummary ? "quantiles" : "buckets";
}

std::string FloatText(double value) {
  std::string text;
  AppendFloat(value, text);
  return text;
}

// Uses objects with sorted keys, for speed, since a histogram may have very many buckets.
nlohmann::json MetricJson(const ParsedMetric& metric, MetricType type) {
  nlohmann::json json;
  for (const auto& [name, value] : metric.labels)
    json["labels"][std::string(name)] = Unescaped(value);
  if (PointLabelOf(type).empty()) {
    json["value"] = FloatText(metric.value);
    return json;
  }
  nlohmann::json& points = json[std::string(PointsKeyOf(type))] = nlohmann::json::object();
  for (const auto& [bound, value] : metric.points) {
    points[FloatText(bound)] =
        type == MetricType::kSummary ? FloatText(value) : fmt::format("{:.0f}", value);
  }
  json["count"] = fmt::format("{:.0f}", metric.count);
  json["sum"] = FloatText(metric.value);
  return json;
}

void AppendFamily(const Family& family, Time pushed_at, std::string& text) {
  if (Contains(kMembersOfGroup, family.name)) return;
  Parsed parsed;
  parsed.families[family.name].type = family.type;
  ParseText(family.lines, parsed).IgnoreError();  // The lines were rendered from a parsed push.
  nlohmann::json json{{"time_stamp", FormatTime(family.pushed_at.value_or(pushed_at))},
                      {"type", absl::AsciiStrToUpper(std::string(Name(family.type)))}};
  if (!family.help.empty()) json["help"] = Unescaped(family.help);
  for (const ParsedMetric& metric : parsed.families[family.name].metrics)
    json["metrics"].push_back(MetricJson(metric, family.type));
  text.append(",\"").append(family.name).append("\":").append(json.dump());
}

double FloatIn(element text) { return ParseFloat(std::string_view(text)).value(); }

ParsedMetric MetricFrom(element json, MetricType type, Parsed& parsed) {
  ParsedMetric metric;
  for (const auto [name, value] : object(json["labels"]))
    metric.labels.emplace_back(name, parsed.Keep(std::string_view(value)));
  if (PointLabelOf(type).empty()) {
    metric.value = FloatIn(json["value"]);
    return metric;
  }
  metric.value = FloatIn(json["sum"]);
  metric.count = FloatIn(json["count"]);
  // A native histogram's buckets are a list, and are skipped.
  if (object points; json[PointsKeyOf(type)].get(points) == simdjson::SUCCESS) {
    for (const auto [bound, value] : points)
      metric.points.emplace_back(ParseFloat(bound).value(), FloatIn(value));
  }
  std::erase_if(metric.points, [](const auto& point) { return std::isnan(point.first); });
  std::ranges::sort(metric.points, {}, &std::pair<double, double>::first);
  return metric;
}

std::optional<Time> TimeIn(Parsed& parsed, std::string_view name) {
  const std::vector<ParsedMetric>& metrics = parsed.families[name].metrics;
  const std::optional<Timestamp> time = FromUnixNumber(metrics.empty() ? 0 : metrics[0].value);
  return time && time->time != Time() ? std::optional(time->time) : std::nullopt;
}

Listed GroupFrom(element json) {
  Listed listed;
  for (const auto [name, value] : object(json["labels"]))
    listed.labels.emplace(name, std::string_view(value));
  Parsed parsed;
  parsed.flaw = CheckGroupLabels(listed.labels);
  for (const auto [name, family] : object(json)) {
    if (Contains(kMembersOfGroup, name)) continue;
    const std::optional<MetricType> type = ParseName<MetricType>(std::string_view(family["type"]));
    if (!type) parsed.flaw = absl::InvalidArgumentError("unknown metric type");
    if (!parsed.flaw.ok()) break;
    ParsedFamily& read = parsed.families[name] = {type, "", {}};
    if (std::string_view help; family["help"].get(help) == simdjson::SUCCESS) read.help = help;
    for (const element metric : simdjson::dom::array(family["metrics"]))
      read.metrics.push_back(MetricFrom(metric, *type, parsed));
  }
  listed.pushed_at = TimeIn(parsed, kPushTime);
  listed.failed_at = TimeIn(parsed, kPushFailureTime);
  listed.metrics = Render(parsed, listed.labels);
  return listed;
}

}  // namespace

void WriteListing(std::span<const Group> groups, const Sink& sink) {
  constexpr size_t kPieceBytes = 64 << 10;
  std::string text = R"({"status":"success","data":[)";
  for (const Group& group : groups) {
    text += fmt::format(R"({}{{"labels":{},"last_push_successful":{})",
                        &group == groups.data() ? "" : ",", Dump(group.name->labels),
                        group.failed_at <= group.pushed_at);
    const Metrics times = TimesOf(group);
    const Time last = group.pushed_at.value_or(group.failed_at.value_or(Time()));
    for (const Metrics* metrics : {group.metrics.get(), &times}) {
      for (size_t i = 0; i < metrics->size(); ++i) AppendFamily((*metrics)[i], last, text);
    }
    text += '}';
    if (text.size() >= kPieceBytes && !sink(std::exchange(text, ""))) return;
  }
  sink(text + "]}\n");
}

absl::Status ReadListing(const std::string& json, absl::FunctionRef<void(Listed)> take) try {
  simdjson::dom::parser parser;
  for (const element group : simdjson::dom::array(parser.parse(json)["data"]))
    take(GroupFrom(group));
  return absl::OkStatus();
} catch (const std::exception&) {
  return absl::InvalidArgumentError("expected the answer of Pushgateway's GET /api/v1/metrics");
}

}  // namespace heartwatch::push
