// A CronJob's schedule, which Kubernetes hands to the Go library robfig/cron.

#include "evaluator/base/text.h"
#include "evaluator/schedule/cron.h"
#include "evaluator/schedule/timetable.h"

namespace heartwatch {
namespace {

constexpr std::string_view kEvery = "@every ";
constexpr int kYearsSearched = 5;

// The library steps forward by months, days, hours and minutes in turn, and looks at a larger unit
// again only when a smaller one reads exactly zero. So a clock change at midnight, or of half an
// hour, gains or loses runs that no rule describes. Only taking the same steps finds them.
class Walk {
 public:
  Walk(const TimeFields& calendar, Time after, absl::TimeZone zone)
      : calendar_(calendar), zone_(zone) {
    GoTo(ToAbsl(std::chrono::floor<std::chrono::seconds>(after) + 1s));
  }

  Time Finish() {
    for (const absl::civil_year_t last = shown_.year() + kYearsSearched; shown_.year() <= last;) {
      if (FindMonth() && FindDay() && FindHour() && FindMinute() && IsOnTheMinute()) {
        return FromAbsl(time_);
      }
    }
    return kNever;
  }

 private:
  void GoTo(absl::Time time) {
    time_ = time;
    shown_ = zone_.At(time).cs;
  }

  // Go settles a skipped or repeated time by the offset at its first guess.
  void GoTo(absl::CivilSecond local) {
    const absl::Time as_utc = absl::FromCivil(local, absl::UTCTimeZone());
    const absl::Time guess = as_utc - absl::Seconds(zone_.At(as_utc).offset);
    GoTo(as_utc - absl::Seconds(zone_.At(guess).offset));
  }

  bool IsFirstStep() { return !std::exchange(stepped_, true); }

  void AddToDate(int months, int days) {
    GoTo(absl::CivilSecond(shown_.year(), shown_.month() + months, shown_.day() + days,
                           shown_.hour(), shown_.minute(), shown_.second()));
  }

  [[nodiscard]] bool DayMatches() const {
    const std::chrono::year year(static_cast<int>(shown_.year()));
    return HasBit(calendar_.DaysIn(year / shown_.month()), shown_.day());
  }

  // Each of these returns false if its unit has wrapped around.
  bool FindMonth() {
    while (!HasBit(calendar_.months, shown_.month())) {
      if (IsFirstStep()) GoTo(absl::CivilMonth(shown_));
      AddToDate(1, 0);
      if (shown_.month() == 1) return false;
    }
    return true;
  }

  bool FindDay() {
    while (!DayMatches()) {
      if (IsFirstStep()) GoTo(absl::CivilDay(shown_));
      const absl::Time before = time_;
      AddToDate(0, 1);
      const int hour = shown_.hour();
      if (hour != 0) GoTo(time_ + absl::Hours(hour > 12 ? 24 - hour : -hour));
      // Where a zone drops a whole day, the library would step on the spot for ever.
      if (time_ <= before) GoTo(before + absl::Hours(24));
      if (shown_.day() == 1) return false;
    }
    return true;
  }

  bool FindHour() {
    while (!HasBit(calendar_.hours, shown_.hour())) {
      if (IsFirstStep()) GoTo(absl::CivilHour(shown_));
      GoTo(time_ + absl::Hours(1));
      if (shown_.hour() == 0) return false;
    }
    return true;
  }

  bool FindMinute() {
    while (!HasBit(calendar_.minutes, shown_.minute())) {
      StepMinute();
      if (shown_.minute() == 0) return false;
    }
    return true;
  }

  bool IsOnTheMinute() {
    if (shown_.second() == 0) return true;
    StepMinute();
    return false;
  }

  void StepMinute() {
    stepped_ = true;
    GoTo(time_ + absl::Seconds(60 - shown_.second()));
  }

  const TimeFields& calendar_;
  absl::TimeZone zone_;
  absl::Time time_;
  absl::CivilSecond shown_;
  bool stepped_ = false;
};

Upcoming SearchByWalk(const TimeFields& calendar, Time after, absl::TimeZone zone) {
  // The walk first steps back to the start of the hour, so in a repeated hour it can find a run
  // that is not after `after`.
  Time run = kAtOnce;
  for (Time from = after; run <= after; from += 1min) run = Walk(calendar, from, zone).Finish();
  return {run, run};
}

bool HasWholeStar(std::string_view field) {
  return std::ranges::any_of(Split(field, ','), [](std::string_view item) {
    return StartsWithStar(item) && (item.size() == 1 || ParseInteger(item.substr(2)) == 1);
  });
}

absl::StatusOr<Timetable> EveryTimetable(std::string_view text) {
  absl::Duration period;  // Abseil reads Go's form.
  if (!absl::ParseDuration(std::string(text), &period) || period <= absl::ZeroDuration() ||
      period > absl::Hours(100 * 365 * 24)) {
    return absl::InvalidArgumentError("@every: expected a duration in h, m and s, such as 1h30m");
  }
  return Timetable{{}, nullptr, std::max(absl::ToChronoSeconds(period), 1s)};
}

}  // namespace

absl::StatusOr<Timetable> KubernetesTimetable(std::string_view expression) {
  if (expression.starts_with(kEvery)) return EveryTimetable(expression.substr(kEvery.size()));
  absl::StatusOr<CronFields> cron =
      ParseCronFields(expression, {.last_weekday = 6, .special_days = false});
  if (!cron.ok()) return cron.status();
  cron->calendar.either_day = !HasWholeStar(cron->day) && !HasWholeStar(cron->weekday);
  return Timetable{cron->calendar, SearchByWalk, {}};
}

}  // namespace heartwatch
