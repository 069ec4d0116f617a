#pragma once

#include <absl/status/statusor.h>

#include "evaluator/push/group.h"
#include "exporter/http/response.h"

// Groups in the JSON of Pushgateway's `GET /api/v1/metrics`.

namespace heartwatch::push {

void WriteListing(std::span<const Group> groups, const Sink& sink);

struct Listed {
  Labels labels;
  absl::StatusOr<MetricsPtr> metrics;  // Or what is wrong with them, or with the labels.
  std::optional<Time> pushed_at;
  std::optional<Time> failed_at;
};

absl::Status ReadListing(const std::string& json, absl::FunctionRef<void(Listed)> take);

}  // namespace heartwatch::push
