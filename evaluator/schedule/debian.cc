// Debian's cron, as cron(8) and crontab(5) describe it.

#include "evaluator/schedule/cron.h"
#include "evaluator/schedule/stretch.h"
#include "evaluator/schedule/timetable.h"

namespace heartwatch {
namespace {

Upcoming SearchFixedTime(const TimeFields& calendar, Time after, absl::TimeZone zone) {
  const Time run = NextOnce(calendar, after, zone, /*catches_up=*/true);
  return {run, run};
}

Upcoming SearchWildcard(const TimeFields& calendar, Time after, absl::TimeZone zone) {
  const Time run = NextShown(calendar, after, zone);
  return {run, run};
}

}  // namespace

absl::StatusOr<Timetable> DebianTimetable(std::string_view expression) {
  absl::StatusOr<CronFields> cron = ParseCronFields(expression, {});
  if (!cron.ok()) return cron.status();
  cron->calendar.either_day = !StartsWithStar(cron->day) && !StartsWithStar(cron->weekday);
  if (!cron->calendar.HasAnyDay()) {
    return absl::InvalidArgumentError(
        "day of month: the expression can never match, as no month in it has that day");
  }
  const bool wildcard = StartsWithStar(cron->minute) || StartsWithStar(cron->hour);
  return Timetable{cron->calendar, wildcard ? SearchWildcard : SearchFixedTime, {}};
}

}  // namespace heartwatch
