#include "evaluator/schedule/schedule.h"

#include <fmt/core.h>

#include "evaluator/base/status.h"
#include "exporter/cli/subcommands.h"

namespace heartwatch {

absl::Status PrintSchedule(const ScheduleOptions& options) {
  const std::optional<Scheduler> scheduler = ParseName<Scheduler>(options.scheduler);
  if (!scheduler) return absl::InvalidArgumentError("--scheduler: " + ExpectedNames<Scheduler>());
  const absl::StatusOr<Schedule> read = options.on_calendar
                                            ? Schedule::FromOnCalendar(*options.on_calendar)
                                            : Schedule::FromCron(options.expression);
  const absl::Status accepted = read.ok() ? read->CheckFor(scheduler) : read.status();
  if (!accepted.ok()) return Explained(options.on_calendar ? "--on-calendar" : "cron", accepted);
  const absl::StatusOr<absl::TimeZone> zone = LoadZone(options.timezone);
  if (!zone.ok()) return Explained("--timezone", zone.status());
  const Schedule schedule = read->RunBy(scheduler, *zone);

  const std::optional<Timestamp> after =
      options.after.empty() ? Timestamp{WallNow()} : ParseTimestamp(options.after);
  if (!after) {
    return absl::InvalidArgumentError("--after: expected RFC 3339, such as 2027-01-05T10:00:00Z");
  }
  if (!after->has_offset && schedule.zone() != absl::UTCTimeZone()) {
    return absl::InvalidArgumentError("--after: could be UTC or local: add Z or an offset");
  }
  Time run = after->time;
  for (unsigned i = 0; i < options.count; ++i) {
    run = schedule.After(run).possible;
    if (run == kNever) {
      fmt::print(stderr, "heartwatch: it never runs{}\n", i == 0 ? "" : " again");
      break;
    }
    fmt::print("{}\n", FormatTime(run, schedule.zone()));
  }
  return absl::OkStatus();
}

}  // namespace heartwatch
