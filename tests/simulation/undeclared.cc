// The jobs that nobody has declared, and their true schedules, which only the actors know.

#include "tests/simulation/scenario.h"
#include "tests/simulation/world.h"

namespace heartwatch::simulation {
namespace {

using Minute = absl::CivilMinute;

bool IsWorkday(Minute at) { return absl::GetWeekday(at) < absl::Weekday::saturday; }
bool IsAt(Minute at, int hour, int minute) { return at.hour() == hour && at.minute() == minute; }

Profile Undeclared(std::string_view id, Duration interval, Duration paged_within, Style style,
                   const Habit& habit, Span takes = {1s, 20s}, std::string_view parent = "") {
  static const Ladder lone{{0min, {kChat}}};
  return {.id = id,
          .role = Role::kJob,
          .ladder = &lone,
          .parent = parent,
          .interval = interval,
          .grace = paged_within,
          .by_cron = habit.runs_at != nullptr,
          .style = style,
          .takes = takes,
          .habit = habit};
}

}  // namespace

const std::vector<Profile>& UndeclaredJobs() {
  using enum Style;
  constexpr Duration kSevenDays = 7 * 24h;
  static const std::vector<Profile> jobs{
      Undeclared("fetch", 5min, 15min, kPing,
                 {"UTC", [](Minute at) { return at.minute() % 5 == 0; }}),
      Undeclared("orders", 5min, 15min, kWrapped,
                 {"America/New_York",
                  [](Minute at) {
                    return IsWorkday(at) && at.hour() >= 9 && at.hour() < 17 &&
                           at.minute() % 5 == 0;
                  },
                  kSevenDays}),
      Undeclared("rollup", 1h, 90min, kPing, {"UTC", [](Minute at) { return at.minute() == 17; }},
                 {1s, 5min}, "gateway"),
      Undeclared("prices", 8h, 3h, kPing,
                 {"Europe/Berlin", [](Minute at) { return IsAt(at, 6, 0) || IsAt(at, 22, 0); }}),
      Undeclared("payroll", 24h, 3h, kPing,
                 {"Europe/Berlin", [](Minute at) { return IsWorkday(at) && IsAt(at, 6, 45); },
                  kSevenDays}),
      Undeclared("mirror", 48h, 3h, kWrapped,
                 {"Australia/Sydney",
                  [](Minute at) {
                    return IsWorkday(at) && static_cast<int>(absl::GetWeekday(at)) % 2 == 0 &&
                           IsAt(at, 4, 10);
                  },
                  kSevenDays}),
      Undeclared("snapshot", 24h, 3h, kWrapped,
                 {"America/Chicago", [](Minute at) { return IsAt(at, 23, 30); }}, {150min, 3h}),
      Undeclared("vacuum", kSevenDays, 3h, kPing,
                 {"Europe/London",
                  [](Minute at) {
                    return absl::GetWeekday(at) == absl::Weekday::tuesday && IsAt(at, 5, 0);
                  },
                  kSevenDays},
                 {5min, 20min}),
      Undeclared("ledger", kMonthly, 24h, kWrapped,
                 {"Europe/Berlin",
                  [](Minute at) { return (absl::CivilDay(at) + 1).day() == 1 && IsAt(at, 18, 0); },
                  kMonthly}),
      Undeclared("crawl", 5h, 3h, kWrapped, {}, {5min, 40min}),
      Undeclared("release", 30h, 5 * 24h, kPing, {.cycle = kSevenDays, .by_chance = true}),
      Undeclared("reindex", 1h, 3h, kPing,
                 {.runs_at = [](Minute at) { return at.minute() == 40; },
                  .changes_at = 40 * 24h + 5h,
                  .then_runs_at = [](Minute at) { return IsAt(at, 14, 40); }}),
  };
  return jobs;
}

// In Morocco; in North America and Morocco; around the Mediterranean and in Europe; in the south.
bool FollowsClockChange(Duration moment) {
  const absl::CivilDay day = absl::ToCivilDay(ToAbsl(World::kStart + moment), absl::UTCTimeZone());
  const auto within = [&](int month, int first, int last) {
    return day.month() == month && day.day() >= first && day.day() <= last;
  };
  return within(2, 7, 8) || within(3, 14, 15) || within(3, 25, 29) || within(4, 3, 5);
}

Duration NextHabitualRun(const Habit& habit, Duration moment) {
  const absl::TimeZone zone = LoadZone(std::string(habit.zone)).value();
  for (Duration run = moment - moment % 1min + 1min;; run += 1min) {
    const Minute at = absl::ToCivilMinute(ToAbsl(World::kStart + run), zone);
    if ((run < habit.changes_at ? habit.runs_at : habit.then_runs_at)(at)) return run;
  }
}

}  // namespace heartwatch::simulation
