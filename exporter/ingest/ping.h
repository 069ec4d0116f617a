#pragma once

#include <absl/status/statusor.h>

#include <string_view>

#include "evaluator/base/secrets.h"
#include "evaluator/policy/heartbeat.h"
#include "exporter/ingest/ping_url.h"

// Healthchecks' and Uptime Kuma's requests, as heartbeats with no agent id yet. The text of each
// error is what their clients expect to read. A failure is never refused.

namespace heartwatch {

bool IsUuid(std::string_view text);

absl::StatusOr<Heartbeat> ReadPing(const PingUrl& url, std::string_view body, Secrets secrets = {});
absl::StatusOr<Heartbeat> ReadPush(const PingUrl& url, std::string_view body, Secrets secrets = {});

}  // namespace heartwatch
