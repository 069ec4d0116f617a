#include "evaluator/policy/learning/rhythm_description.h"

#include <fmt/format.h>

#include "evaluator/policy/learning/past.h"
#include "evaluator/policy/learning/weekly_times.h"
#include "evaluator/schedule/schedule.h"

namespace heartwatch::learning {
namespace {

constexpr uint8_t kWorkdays = 0b0111110;

std::string Roughly(Duration length) {
  const Duration unit = length >= 2 * kDay ? kDay : length >= 2h ? Duration(1h) : Duration(1min);
  return InUnits(std::max(length + unit / 8 - (length + unit / 8) % unit, unit));
}

void SetInterval(Duration period, RhythmDescription& description) {
  description.interval = RoundPeriod(period);
  description.words = "about " + Every(*description.interval);
}

// Such as "at about 06:45 on each of the last 14 weekdays".
std::string Streak(const WeeklyTime& time, const Past& past) {
  constexpr auto kDays =
      Names("Sundays", "Mondays", "Tuesdays", "Wednesdays", "Thursdays", "Fridays", "Saturdays");
  std::string_view days = time.weekdays == kEveryDay ? "days" : "weekdays";
  if (std::has_single_bit(time.weekdays)) {
    days = kDays[static_cast<size_t>(std::countr_zero(time.weekdays))];
  } else if (time.weekdays != kEveryDay && time.weekdays != kWorkdays) {
    return "";
  }
  int64_t runs = 0;
  for (size_t index = past.times().size(); index-- > 0;) {
    const std::optional<Duration> off = OffClock(past, past.times().End(index));
    if (!past.IsBusy(index) && std::chrono::abs(off.value_or(0s)) <= 2h) ++runs;
    if (past.KindOf(index) < Segment::Kind::kQuiet) break;
  }
  if (runs < 2) return "";
  return fmt::format("at about {} on each of the last {} {}", TimeOfDay(time.from), runs, days);
}

void DescribeWeek(const Past& past, const Locale& locale, RhythmDescription& description) {
  const std::vector<WeeklyTime> times = WeeklyTimesOf(past, locale);
  if (times.empty()) return;
  if (times.size() == 1 && times[0].IsEndless()) return SetInterval(times[0].pace, description);
  description.words = InWords(times);
  description.names_times = true;
  description.at_set_times = std::ranges::all_of(times, [](auto& time) { return time.pace == 0s; });
  if (times.size() == 1 && description.at_set_times) description.account = Streak(times[0], past);
  if (past.SpansWeek() && std::ranges::all_of(times, &WeeklyTime::FitsCron))
    description.cron = CronOf(times);
}

void DescribeMonth(const Past& past, const Locale& locale, RhythmDescription& description) {
  const Time last = past.times().Last();
  std::vector<std::string> lines;
  for (std::optional<Time> slot = NextInMonth(past, last + 12h, locale);
       slot && (lines.empty() || *slot < last + 31 * kDay + 12h);
       slot = NextInMonth(past, *slot + 12h, locale)) {
    const std::optional<std::string> days = DayFieldsOf(past, *slot, locale);
    if (!days) {
      description.words = "on the same days of each month";
      return;
    }
    const absl::CivilSecond local = locale.zone.At(ToAbsl(*slot + locale.ahead)).cs;
    const auto same_days = [&](const std::string& line) { return line.ends_with(" " + *days); };
    if (std::ranges::any_of(lines, same_days)) break;
    lines.push_back(fmt::format("{} {} {}", local.minute(), local.hour(), *days));
  }
  std::vector<std::string> phrases;
  for (const std::string& line : lines) {
    if (const absl::StatusOr<Schedule> schedule = Schedule::FromCron(line); schedule.ok())
      phrases.push_back("at about" +
                        schedule->RunBy(Scheduler::kDebian, locale.zone).InWords().substr(2));
  }
  description.words = Join(phrases, "; and ");
  description.cron = std::move(lines);
  description.names_times = description.at_set_times = true;
}

RhythmDescription DescribeByForecast(const Forecast& forecast, const Past& past,
                                     const Locale& locale) {
  const Regularity& found = past.regularity;
  RhythmDescription description{.kept_for = past.times().Last() - past.Began()};
  if (forecast.basis == Basis::kMonth) {
    DescribeMonth(past, locale, description);
  } else if (forecast.basis == Basis::kRest) {
    description.words = fmt::format("about {} after each run has ended",
                                    InUnits(RoundPeriod(past.rhythm.rest.length)));
    description.interval = RoundPeriod(past.rhythm.rest.length);
  } else if (forecast.basis == Basis::kPeriod ||
             (found.IsEven() && found.usual_gap > RunTimes::kLongestPace && found.usual_gap < 5h)) {
    SetInterval(found.IsEven() ? found.usual_gap : found.longest_gap, description);
  } else if (found.on_clock) {
    DescribeWeek(past, locale, description);
  }
  description.regular = !description.words.empty();
  if (!description.regular) {
    description.words =
        forecast.basis == Basis::kNew ? "still being learned" : "at no regular times";
  }
  if (description.account.empty())
    description.account =
        fmt::format("{} for {}", description.words, Roughly(description.kept_for));
  description.grace = RoundPeriod(std::max(forecast.grace, forecast.pace) + found.jitter);
  if (!forecast.IsRegular())
    std::tie(description.interval, description.cron) =
        std::pair(std::nullopt, RhythmDescription().cron);
  return description;
}

}  // namespace

RhythmDescription DescribeRhythm(const Rhythm& rhythm, const Locale& locale) {
  if (rhythm.times.segments.empty()) return {.words = "still being learned"};
  return DescribeByForecast(Expect(rhythm, locale), Past::Present(rhythm), locale);
}

std::string Explain(const Rhythm& rhythm, const Locale& locale) {
  const std::string_view daily =
      "It is still new, so a run is expected within a day of the last until its schedule is "
      "learned.";
  if (rhythm.times.segments.empty()) return std::string(daily);
  const Past past = Past::Present(rhythm);
  const Forecast forecast = Expect(rhythm, locale);
  const RhythmDescription description = DescribeByForecast(forecast, past, locale);
  if (forecast.basis == Basis::kIrregular) {
    return fmt::format(
        "It has kept no regular schedule{}, so it may be silent for {}, well over its longest "
        "silence.",
        past.regularity.gaps < 3 ? " while it is still new" : "",
        Roughly(forecast.due - std::max(rhythm.times.Last(), rhythm.rest.since)));
  }
  if (!description.regular) return std::string(daily);
  if (forecast.IsRegular() && forecast.deadline() >= past.Began() + kWeek)
    return fmt::format("It has run {}.", description.account);
  return fmt::format(
      "{}, and has run {}. If it takes this time off, that will be learned.",
      past.since > rhythm.times.End(0) ? "Its schedule is still new" : "It is still new",
      description.account);
}

}  // namespace heartwatch::learning
