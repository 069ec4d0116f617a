#include "evaluator/calendar/ical_rule.h"

#include <set>
#include <span>

#include "evaluator/base/text.h"

namespace heartwatch::ical {
namespace {

using Numbers = std::set<int>;

// libical ends a list with a mark.
Numbers NumbersIn(std::span<const short> list) {  // NOLINT(google-runtime-int)
  return {list.begin(), std::ranges::find(list, ICAL_RECURRENCE_ARRAY_MAX)};
}

// In libical's numbers, which begin with 1 for Sunday.
int WeekdayOf(absl::CivilDay day) { return (static_cast<int>(absl::GetWeekday(day)) + 1) % 7 + 1; }

// Where a day is in its month or its year: 1 for the first, and -1 for the last.
struct Place {
  int from_start;
  int from_end;

  template <class Unit>
  static Place In(absl::CivilDay day) {
    return {static_cast<int>(day - absl::CivilDay(Unit(day))) + 1,
            static_cast<int>(day - absl::CivilDay(Unit(day) + 1))};
  }
  // The place among the days that share its weekday, as in "the second Monday".
  [[nodiscard]] Place InWeeks() const { return {(from_start + 6) / 7, (from_end - 6) / 7}; }
  [[nodiscard]] bool IsIn(const Numbers& list) const {
    return list.contains(from_start) || list.contains(from_end);
  }
};

// A rule picks times out of periods: hours, days, weeks, months or years. Period 0 is the one that
// contains the rule's start.
class Periods {
 public:
  Periods(const icalrecurrencetype& rule, absl::CivilSecond start, bool from_date, Steps& steps)
      : unit_(rule.freq),
        week_start_(rule.week_start),
        start_(start),
        steps_(steps),
        months_(NumbersIn(rule.by_month)),
        weeks_(NumbersIn(rule.by_week_no)),
        year_days_(NumbersIn(rule.by_year_day)),
        month_days_(NumbersIn(rule.by_month_day)),
        hours_(NumbersIn(rule.by_hour)),
        positions_(NumbersIn(rule.by_set_pos)) {
    for (const int day : NumbersIn(rule.by_day)) {
      const auto packed = static_cast<int16_t>(day);
      weekdays_.emplace(icalrecurrencetype_day_day_of_week(packed),
                        icalrecurrencetype_day_position(packed));
    }
    // Whatever the rule does not specify is taken from its start.
    if (year_days_.empty() && month_days_.empty() && weekdays_.empty()) {
      if (unit_ == ICAL_WEEKLY_RECURRENCE || !weeks_.empty()) {
        weekdays_.emplace(WeekdayOf(absl::CivilDay(start)), 0);
      } else if (unit_ == ICAL_MONTHLY_RECURRENCE || unit_ == ICAL_YEARLY_RECURRENCE) {
        month_days_ = {start.day()};
        if (unit_ == ICAL_YEARLY_RECURRENCE && months_.empty()) months_ = {start.month()};
      }
    }
    const auto or_else = [&](const Numbers& list, int own) {
      return list.empty() || from_date ? Numbers{own} : list;
    };
    const Numbers minutes = or_else(NumbersIn(rule.by_minute), start.minute());
    const Numbers seconds = or_else(NumbersIn(rule.by_second), start.second());
    for (const int hour : IsHourly() ? Numbers{0} : or_else(hours_, start.hour())) {
      steps_.Take(minutes.size() * seconds.size());
      for (const int minute : minutes) {
        for (const int second : seconds) times_.push_back((hour * 60 + minute) * 60 + second);
      }
    }
  }

  [[nodiscard]] int64_t NumberAt(absl::CivilSecond time) const {
    switch (unit_) {
      case ICAL_HOURLY_RECURRENCE:
        return absl::CivilHour(time) - absl::CivilHour(start_);
      case ICAL_DAILY_RECURRENCE:
        return absl::CivilDay(time) - absl::CivilDay(start_);
      case ICAL_WEEKLY_RECURRENCE:
        return (WeekOf(absl::CivilDay(time)) - WeekOf(absl::CivilDay(start_))) / 7;
      case ICAL_MONTHLY_RECURRENCE:
        return absl::CivilMonth(time) - absl::CivilMonth(start_);
      default:
        return time.year() - start_.year();
    }
  }

  // In order.
  std::vector<absl::CivilSecond> TimesIn(int64_t number) {
    std::vector<absl::CivilSecond> all;
    const absl::CivilHour end = BeginningOf(number + 1);
    for (absl::CivilHour at = BeginningOf(number); at < end;) {
      steps_.Take();
      if (!months_.empty() && !months_.contains(at.month())) {
        at = absl::CivilMonth(at) + 1;
        continue;
      }
      if (Fits(absl::CivilDay(at)) &&
          (!IsHourly() || hours_.empty() || hours_.contains(at.hour()))) {
        steps_.Take(times_.size() - 1);
        for (const int time : times_) all.push_back(absl::CivilSecond(at) + time);
      }
      at = absl::CivilDay(at) + 1;
    }
    if (positions_.empty()) return all;
    std::vector<absl::CivilSecond> picked;
    const int count = static_cast<int>(all.size());
    for (int index = 0; index < count; ++index) {
      if (Place{index + 1, index - count}.IsIn(positions_))
        picked.push_back(all[static_cast<size_t>(index)]);
    }
    return picked;
  }

 private:
  [[nodiscard]] bool IsHourly() const { return unit_ == ICAL_HOURLY_RECURRENCE; }
  [[nodiscard]] absl::CivilDay WeekOf(absl::CivilDay day) const {
    return day - (WeekdayOf(day) - week_start_ + 7) % 7;
  }

  [[nodiscard]] absl::CivilHour BeginningOf(int64_t number) const {
    switch (unit_) {
      case ICAL_HOURLY_RECURRENCE:
        return absl::CivilHour(start_) + number;
      case ICAL_DAILY_RECURRENCE:
        return absl::CivilDay(start_) + number;
      case ICAL_WEEKLY_RECURRENCE:
        return WeekOf(absl::CivilDay(start_)) + 7 * number;
      case ICAL_MONTHLY_RECURRENCE:
        return absl::CivilMonth(start_) + number;
      default:
        return absl::CivilYear(start_) + number;
    }
  }

  [[nodiscard]] bool Fits(absl::CivilDay day) const {
    const auto in_month = [&] { return Place::In<absl::CivilMonth>(day); };
    const auto in_year = [&] { return Place::In<absl::CivilYear>(day); };
    if (!month_days_.empty() && !in_month().IsIn(month_days_)) return false;
    if (!year_days_.empty() && !in_year().IsIn(year_days_)) return false;
    // A week belongs to the year that has its middle.
    if (!weeks_.empty() && !Place::In<absl::CivilYear>(WeekOf(day) + 3).InWeeks().IsIn(weeks_))
      return false;
    const int weekday = WeekdayOf(day);
    if (weekdays_.empty() || weekdays_.contains({weekday, 0})) return true;
    const bool of_year = unit_ == ICAL_YEARLY_RECURRENCE && months_.empty();
    const Place nth = (of_year ? in_year() : in_month()).InWeeks();
    return weekdays_.contains({weekday, nth.from_start}) ||
           weekdays_.contains({weekday, nth.from_end});
  }

  icalrecurrencetype_frequency unit_;
  int week_start_;
  absl::CivilSecond start_;
  Steps& steps_;
  Numbers months_, weeks_, year_days_, month_days_, hours_, positions_;
  std::set<std::pair<int, int>> weekdays_;  // Each with its ordinal, or 0 for all.
  std::vector<int> times_;                  // In seconds from the start of a day, or of an hour.
};

}  // namespace

absl::CivilSecond LocalOf(const icaltimetype& time) {
  if (time.is_date != 0) return absl::CivilDay(time.year, time.month, time.day);
  return absl::CivilSecond(time.year, time.month, time.day, time.hour, time.minute, time.second);
}

std::string_view FaultOf(const icalrecurrencetype& rule, bool from_date) {
  if (rule.freq < ICAL_HOURLY_RECURRENCE) return "it repeats oftener than hourly";
  if (rule.freq == ICAL_HOURLY_RECURRENCE && from_date)
    return "it lasts all day and repeats hourly";
  if ((rule.rscale != nullptr && Lower(rule.rscale) != "gregorian") || rule.skip != ICAL_SKIP_OMIT)
    return "RSCALE and SKIP are not supported";
  for (const int day : NumbersIn(rule.by_day)) {
    if (rule.freq < ICAL_MONTHLY_RECURRENCE &&
        icalrecurrencetype_day_position(static_cast<int16_t>(day)) != 0)
      return "only a monthly or a yearly rule can number the days of its BYDAY";
  }
  return "";
}

void Repeat(const icalrecurrencetype& rule, absl::CivilSecond start, bool from_date,
            const LocalSpan& wanted, Steps& steps,
            absl::FunctionRef<void(absl::CivilSecond)> visit) {
  if (wanted.last < wanted.first || wanted.last <= start) return;
  Periods periods(rule, start, from_date, steps);
  // Only a rule with COUNT must be followed from its start. The start counts as the first
  // repetition, even if it does not fit the rule.
  int64_t left = rule.count > 0 ? rule.count - 1 : INT64_MAX;
  int64_t number = rule.count > 0 ? 0 : periods.NumberAt(std::max(start, wanted.first));
  number -= number % rule.interval;
  for (const int64_t last = periods.NumberAt(wanted.last); number <= last && left > 0;
       number += rule.interval) {
    for (const absl::CivilSecond time : periods.TimesIn(number)) {
      if (time > start && left-- > 0 && time >= wanted.first && time <= wanted.last) visit(time);
    }
  }
}

}  // namespace heartwatch::ical
