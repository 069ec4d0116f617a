// A systemd timer. on_calendar.cc reads its own syntax. A cron expression is read as if it had been
// translated into that.

#include <algorithm>

#include "evaluator/schedule/cron.h"
#include "evaluator/schedule/stretch.h"
#include "evaluator/schedule/timetable.h"

namespace heartwatch {
namespace {

// Bounds the search, since an overshoot can lose every run of an expression.
constexpr int kMostLostRuns = 100;

// A step that overshoots its field carries into the next. Where that carries in turn, systemd keeps
// the excess, and skips the runs in it: `*:0/7` goes from 23:56 to 00:07. If `run` is skipped so,
// this gives the start and end of the excess.
std::optional<std::pair<LocalTime, LocalTime>> Excess(const TimeFields& calendar, LocalTime run) {
  const auto day = std::chrono::floor<std::chrono::days>(run);
  const std::chrono::year_month_day date(day);
  // For each field: where the second carry lands, and the length of the period before it.
  const std::array<std::pair<LocalTime, Duration>, 4> carries{{
      {std::chrono::local_days(date.year() / 1 / 1), 31 * 24h},
      {std::chrono::local_days(date.year() / date.month() / 1), 24h},
      {day, 1h},
      {std::chrono::floor<std::chrono::hours>(run), 1min},
  }};
  for (size_t field = 0; field < carries.size(); ++field) {
    const auto [start, period] = carries[field];
    const LocalTime end = start + calendar.overshoots[field];
    if (run >= end) continue;
    TimeFields stepped = calendar;
    if (field == 0) stepped.weekdays = Progression{0, 6}.Bits();  // Looked at only after the day.
    if (stepped.FirstFrom(start - period).value_or(start) < start) return {{start, end}};
  }
  return std::nullopt;
}

// A repeated time runs again only if systemd happens to work it out during the second pass.
Upcoming SearchTimer(const TimeFields& calendar, Time after, absl::TimeZone zone) {
  const Time certain = NextOnce(calendar, after, zone, /*catches_up=*/false);
  const Stretch stretch(after, zone);
  const Time shown = stretch.FromLocal(calendar.FirstFrom(stretch.ToLocal(after + 1ms)));
  return {shown < stretch.end() ? shown : certain, certain};
}

// Likewise, a run in an excess starts only if systemd works it out from inside the excess.
Upcoming SearchOvershootingTimer(const TimeFields& calendar, Time after, absl::TimeZone zone) {
  const auto first_kept = [&](Time Upcoming::*which, Time asked) {
    Time from = after;
    for (int lost = 0; lost < kMostLostRuns; ++lost) {
      const Time run = SearchTimer(calendar, from, zone).*which;
      if (run == kNever) break;
      const Stretch stretch(run, zone);
      const auto excess = Excess(calendar, stretch.ToLocal(run));
      if (!excess || stretch.FromLocal(excess->first) <= asked) return run;
      from = stretch.FromLocal(excess->second) - 1ms;
    }
    return kNever;
  };
  return {first_kept(&Upcoming::possible, after), first_kept(&Upcoming::certain, kAtOnce)};
}

}  // namespace

Timetable SystemdTimetable(TimeFields calendar) {
  const bool overshoots = std::ranges::max(calendar.overshoots) > 0s;
  return {std::move(calendar), overshoots ? SearchOvershootingTimer : SearchTimer, {}, overshoots};
}

absl::StatusOr<Timetable> SystemdTimetable(std::string_view expression) {
  const absl::StatusOr<CronFields> cron = ParseCronFields(expression, {.weekly = "0 0 * * 1"});
  if (!cron.ok()) return cron.status();
  return SystemdTimetable(cron->calendar);
}

}  // namespace heartwatch
