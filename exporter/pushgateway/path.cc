// The labels in a push's path.

#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include "exporter/pushgateway/parsed.h"

namespace heartwatch::push {
namespace {

constexpr std::string_view kBase64 = "@base64";
constexpr size_t kMaxGroupLabels = 32;
constexpr size_t kMaxGroupLabelBytes = 4096;

absl::Status BadLabel(std::string_view what, std::string_view name) {
  return absl::InvalidArgumentError(fmt::format("{} \"{}\"", what, Shorten(OneLine(name), 100)));
}

}  // namespace

absl::Status CheckGroupLabels(const Labels& labels) {
  size_t bytes = 0;
  for (const auto& [name, value] : labels) {
    if (!IsPushableLabel(name)) return BadLabel("improper label name", name);
    if (!IsUtf8(value)) return BadLabel("invalid UTF-8 in the value of label", name);
    bytes += name.size() + value.size();
  }
  if (!labels.contains("job") || labels.at("job").empty())
    return absl::InvalidArgumentError("job name is required");
  if (labels.size() <= kMaxGroupLabels && bytes <= kMaxGroupLabelBytes) return absl::OkStatus();
  return absl::ResourceExhaustedError(fmt::format(
      "the limit for a group's labels is {}, of {} bytes", kMaxGroupLabels, kMaxGroupLabelBytes));
}

absl::StatusOr<Labels> ParseGroupLabels(std::span<const std::string> path) {
  if (path.size() == 3 && path.back().empty()) path = path.first(2);
  if (path.size() % 2 != 0)
    return absl::InvalidArgumentError("odd number of components in label string");
  Labels labels;
  for (size_t i = 0; i < path.size(); i += 2) {
    std::string name = path[i];
    std::string value = path[i + 1];
    if (name.ends_with(kBase64)) {
      name.resize(name.size() - kBase64.size());
      const std::string encoded = value.substr(0, value.find_last_not_of('=') + 1);
      if (!absl::WebSafeBase64Unescape(encoded, &value))
        return BadLabel("invalid base64 encoding for label", name);
    }
    // The first job counts, and the last of any other label.
    if (i == 0 || name != "job") labels[std::move(name)] = std::move(value);
  }
  if (absl::Status proper = CheckGroupLabels(labels); !proper.ok()) return proper;
  return labels;
}

}  // namespace heartwatch::push
