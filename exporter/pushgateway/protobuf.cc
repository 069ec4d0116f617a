// The messages of Prometheus's metrics.proto. Exemplars and native buckets are passed over.

#include <fmt/core.h>

#include <protozero/pbf_reader.hpp>

#include "exporter/pushgateway/parsed.h"

namespace heartwatch::push {
namespace {

using protozero::pbf_reader;

constexpr uint32_t Varint(uint32_t field) {
  return protozero::tag_and_type(field, protozero::pbf_wire_type::varint);
}
constexpr uint32_t Double(uint32_t field) {
  return protozero::tag_and_type(field, protozero::pbf_wire_type::fixed64);
}

// The field of a Metric that holds each type's value.
constexpr std::array<uint32_t, kNames<MetricType>.size()> kValueFields{3, 2, 4, 5, 7};

// The last value of a field, or else zero.
double NumberIn(pbf_reader message, uint32_t field) {
  double value = 0;
  while (message.next()) {
    if (message.tag_and_type() != field) {
      message.skip();
    } else if (message.wire_type() == protozero::pbf_wire_type::varint) {
      value = static_cast<double>(message.get_uint64());
    } else {
      value = message.get_double();
    }
  }
  return value;
}

// The count of a histogram or a bucket, which may be given as a float.
double CountIn(pbf_reader message) {
  const double exact = NumberIn(message, Double(4));
  return exact > 0 ? exact : NumberIn(message, Varint(1));
}

void ForEachPart(pbf_reader message, uint32_t field, auto visit) {
  while (message.next(field, protozero::pbf_wire_type::length_delimited)) {
    const protozero::data_view part = message.get_view();
    visit(std::string_view(part.data(), part.size()));
  }
}

std::optional<std::string_view> PartIn(pbf_reader message, uint32_t field) {
  std::optional<std::string_view> last;
  ForEachPart(message, field, [&](std::string_view part) { last = part; });
  return last;
}

pbf_reader MessageOf(std::string_view bytes) { return {bytes.data(), bytes.size()}; }

struct PastLimit {
  absl::Status status;
};

void CountSeries(Parsed& parsed, size_t labels) {
  if (absl::Status room = parsed.Count(labels); !room.ok()) throw PastLimit{std::move(room)};
}

ParsedMetric ReadMetric(pbf_reader message, MetricType type, Parsed& parsed) {
  size_t labels = 0;
  ForEachPart(message, 1, [&](std::string_view) { ++labels; });
  CountSeries(parsed, labels);
  ParsedMetric metric;
  ForEachPart(message, 1, [&](std::string_view pair) {
    const std::string_view value = PartIn(MessageOf(pair), 2).value_or("");
    if (!IsUtf8(value)) parsed.flaw = absl::InvalidArgumentError("a label's value is not UTF-8");
    const bool plain = value.find_first_of("\\\"\n") == std::string_view::npos;
    metric.labels.emplace_back(PartIn(MessageOf(pair), 1).value_or(""),
                               plain ? value : parsed.Keep(value));
  });
  if (pbf_reader(message).next(6, protozero::pbf_wire_type::varint))
    parsed.flaw = TimestampRefusal();

  const std::optional<std::string_view> part =
      PartIn(message, kValueFields[static_cast<size_t>(type)]);
  if (!part)
    parsed.flaw = absl::InvalidArgumentError(fmt::format("a metric is not a {}", Name(type)));
  const pbf_reader value = MessageOf(part.value_or(""));
  if (PointLabelOf(type).empty()) {
    metric.value = NumberIn(value, Double(1));
    return metric;
  }
  metric.value = NumberIn(value, Double(2));
  metric.count = CountIn(value);
  ForEachPart(value, 3, [&](std::string_view bytes) {
    CountSeries(parsed, 0);
    const pbf_reader point = MessageOf(bytes);
    const double second = NumberIn(point, Double(2));
    metric.points.push_back(type == MetricType::kSummary
                                ? std::pair(NumberIn(point, Double(1)), second)
                                : std::pair(second, CountIn(point)));
  });
  return metric;
}

void ReadFamily(pbf_reader message, Parsed& parsed) {
  const double number = NumberIn(message, Varint(3));
  if (number >= kValueFields.size()) {
    parsed.flaw = absl::InvalidArgumentError("unknown metric type");
    return;
  }
  const auto type = static_cast<MetricType>(static_cast<uint8_t>(number));
  ParsedFamily family{type, std::string(PartIn(message, 2).value_or("")), {}};
  ForEachPart(message, 4, [&](std::string_view metric) {
    family.metrics.push_back(ReadMetric(MessageOf(metric), type, parsed));
  });
  if (!family.metrics.empty()) parsed.families[PartIn(message, 1).value_or("")] = std::move(family);
}

}  // namespace

bool IsProtobuf(std::string_view content_type) {
  if (content_type.find(';') == std::string_view::npos) return false;
  std::vector<std::string> parts;
  for (const std::string_view part : Split(content_type, ';'))
    parts.push_back(Lower(Replace(Trim(part), "\"", "")));
  return parts[0] == "application/vnd.google.protobuf" && Contains(parts, "encoding=delimited") &&
         Contains(parts, "proto=io.prometheus.client.metricfamily");
}

absl::Status ParseProtobuf(std::string_view body, Parsed& parsed) try {
  for (const char* next = body.begin(); next != body.end();) {
    const uint64_t size = protozero::decode_varint(&next, body.end());
    if (size > static_cast<uint64_t>(body.end() - next)) throw protozero::end_of_buffer_exception();
    ReadFamily({std::exchange(next, next + size), size}, parsed);
  }
  return absl::OkStatus();
} catch (const protozero::exception&) {
  return absl::InvalidArgumentError("the body is not the protobuf that its Content-Type says");
} catch (const PastLimit& limit) {
  return limit.status;
}

}  // namespace heartwatch::push
