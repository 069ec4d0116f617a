// Jobs that run on some day of the month.

#include <absl/time/civil_time.h>
#include <fmt/core.h>

#include "evaluator/policy/learning/past.h"

namespace heartwatch::learning {
namespace {

constexpr size_t kMonthlyRunsWeighed = 12;
constexpr int kMonthsCompared = 3;

// A run near midnight changes its date when the clocks change in a zone that is not known.
constexpr int64_t kAroundMidnight = 3 * 3600;

// How a day of one month is found in another.
struct MonthRule {
  bool from_end = false;    // As for the last day, or for the 1st in a zone further east.
  bool by_weekday = false;  // As for the first Monday.
};
constexpr std::array<MonthRule, 4> kMonthRules{{{}, {true}, {false, true}, {true, true}}};

// The time that matches `run`, `months` later. None if that month lacks the day.
std::optional<Time> InAnotherMonth(Time run, int months, MonthRule rule, const Locale& locale) {
  constexpr int64_t kWeekSeconds = kWeek / 1s;
  const absl::CivilSecond local = locale.zone.At(ToAbsl(run + locale.ahead)).cs;
  const absl::CivilMonth anchor = rule.from_end ? absl::CivilMonth(local - kAroundMidnight) + 1
                                                : absl::CivilMonth(local + kAroundMidnight);
  const int64_t offset = local - absl::CivilSecond(anchor);
  absl::CivilSecond moved = absl::CivilSecond(anchor + months) + offset;
  if (rule.by_weekday) {
    const auto within_week = [](int64_t at) {
      return (at % kWeekSeconds + kWeekSeconds) % kWeekSeconds;
    };
    moved -= within_week(offset);
    moved += within_week(local - moved);
  }
  if (!rule.from_end && absl::CivilMonth(moved - kAroundMidnight) > anchor + months)
    return std::nullopt;
  return FromAbsl(absl::FromCivil(moved, locale.zone)) - locale.ahead;
}

// How far `time` is from the nearest run. None if runs around then may have been lost.
std::optional<Duration> OffNearestRun(const Past& past, Time time) {
  const RunTimes& times = past.times();
  const size_t index = std::min(times.IndexAt(time), times.size() - 1);
  Duration off = std::chrono::abs(times.End(index) - time);
  if (index > 0) off = std::min(off, time - times.End(index - 1));
  const bool known = past.IsQuiet(index) && time <= times.End(index);
  return known || (off < 12h && time + off >= past.since) ? std::optional(off) : std::nullopt;
}

std::vector<Time> LastRuns(const Past& past) {
  std::vector<Time> runs;
  for (size_t index = past.times().size(); index-- > 0 && runs.size() < kMonthlyRunsWeighed;) {
    const Time run = past.times().End(index);
    if (run < past.since ||
        (runs.size() > kMonthsCompared && runs[0] - run > kMonthsCompared * 31 * kDay))
      break;
    runs.push_back(run);
  }
  return runs;
}

// OffNearestRun for the same day in each month before `month`, nearest first, skipping months with
// no answer. `month` counts from the run's own.
std::vector<Duration> OffInEarlierMonths(const Past& past, Time run, int month, MonthRule rule,
                                         const Locale& locale, size_t most) {
  std::vector<Duration> offs;
  for (int back = 1; back <= kMonthsCompared && offs.size() < most; ++back) {
    const std::optional<Time> then = InAnotherMonth(run, month - back, rule, locale);
    if (const auto off = then ? OffNearestRun(past, *then) : std::nullopt) offs.push_back(*off);
  }
  return offs;
}

std::vector<Duration> ErrorsBy(MonthRule rule, const Past& past, const Locale& locale) {
  std::vector<Duration> errors;
  for (const Time run : LastRuns(past)) {
    const std::vector<Duration> offs = OffInEarlierMonths(past, run, 0, rule, locale, 1);
    if (!offs.empty()) errors.push_back(offs.front());
  }
  return errors;
}

// The rules that explain the most runs.
std::vector<MonthRule> BestRules(const Past& past, const Locale& locale) {
  std::vector<MonthRule> best;
  int64_t most = 1;
  for (const MonthRule rule : kMonthRules) {
    // A job that runs every other week keeps its weekday too.
    if (rule.by_weekday && past.regularity.usual_gap < 3 * kWeek) continue;
    const std::vector<Duration> errors = ErrorsBy(rule, past, locale);
    const int64_t explained = std::ranges::count_if(errors, [](auto off) { return off <= 12h; });
    if (explained < most) continue;
    if (std::exchange(most, explained) < explained) best.clear();
    best.push_back(rule);
  }
  return best;
}

std::optional<Time> NextBy(MonthRule rule, const Past& past, Time time, const Locale& locale) {
  const auto ran = [](Duration off) { return off <= 12h; };
  std::optional<Time> next;
  for (const Time run : LastRuns(past)) {
    for (int month = 1; month <= kMonthsCompared; ++month) {
      const std::optional<Time> slot = InAnotherMonth(run, month, rule, locale);
      if (!slot || *slot <= time || *slot >= next.value_or(kNever)) continue;
      const std::vector<Duration> offs = OffInEarlierMonths(past, run, month, rule, locale, 2);
      if (offs.size() >= 2 && ran(offs[0]) && ran(offs[1])) next = slot;
    }
  }
  return next;
}

}  // namespace

std::vector<Duration> OffMonth(const Past& past, const Locale& locale) {
  const std::vector<MonthRule> rules = BestRules(past, locale);
  return rules.empty() ? std::vector<Duration>() : ErrorsBy(rules.front(), past, locale);
}

std::optional<std::string> DayFieldsOf(const Past& past, Time run, const Locale& locale) {
  const std::vector<MonthRule> rules = BestRules(past, locale);
  if (rules.empty()) return std::nullopt;
  const absl::CivilSecond local = locale.zone.At(ToAbsl(run + locale.ahead)).cs;
  const absl::CivilDay day(local);
  const int weekday = (static_cast<int>(absl::GetWeekday(day)) + 1) % 7;
  const auto [from_end, by_weekday] = rules.front();
  if (!from_end && (local + kAroundMidnight).month() == local.month()) {
    return by_weekday ? fmt::format("* * {}#{}", weekday, (day.day() + 6) / 7)
                      : fmt::format("{} * *", day.day());
  }
  if ((day + (by_weekday ? 7 : 1)).month() == day.month()) return std::nullopt;
  return by_weekday ? fmt::format("* * {}L", weekday) : "L * *";
}

// While several rules fit equally, the run is due at the latest of their slots, but not at one so
// late that it skips a month.
std::optional<Time> NextInMonth(const Past& past, Time time, const Locale& locale) {
  std::vector<Time> slots;
  for (const MonthRule rule : BestRules(past, locale)) {
    if (const std::optional<Time> slot = NextBy(rule, past, time, locale)) slots.push_back(*slot);
  }
  if (slots.empty()) return std::nullopt;
  std::ranges::sort(slots);
  return *std::prev(std::ranges::upper_bound(slots, slots.front() + kWeek + kDay));
}

}  // namespace heartwatch::learning
