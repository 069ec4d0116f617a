#include <fmt/core.h>

#include "evaluator/base/status.h"
#include "evaluator/policy/cron.h"
#include "exporter/cli/commands.h"

namespace heartwatch {

absl::Status Schedule(const ScheduleOptions& options) {
  const absl::StatusOr<Cron> cron = Cron::Parse(options.expression);
  if (!cron.ok()) return Explained("cron", cron.status());
  const absl::StatusOr<absl::TimeZone> zone = LoadZone(options.timezone);
  if (!zone.ok()) return Explained("--timezone", zone.status());
  const std::optional<Timestamp> after =
      options.after.empty() ? Timestamp{WallNow()} : ParseTimestamp(options.after);
  if (!after) {
    return absl::InvalidArgumentError("--after: expected RFC 3339, such as 2027-01-05T10:00:00Z");
  }
  if (!after->has_offset && *zone != absl::UTCTimeZone()) {
    return absl::InvalidArgumentError("--after: could be UTC or local: add Z or an offset");
  }
  Time run = after->time;
  for (unsigned i = 0; i < options.count; ++i) {
    run = cron->Next(run, *zone);
    fmt::print("{}\n", FormatTime(run, *zone));
  }
  return absl::OkStatus();
}

}  // namespace heartwatch
