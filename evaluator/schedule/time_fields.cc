#include "evaluator/schedule/time_fields.h"

#include <algorithm>
#include <bit>

namespace heartwatch {
namespace {

namespace chrono = std::chrono;

// The longest wait for a date on a given weekday: 29 February, across the end of a century.
constexpr chrono::years kRarestDay{40};

// The first value in `bits` from `value` on, or 64.
int FirstBitFrom(uint64_t bits, int64_t value) { return std::countr_zero(bits >> value << value); }

std::optional<chrono::local_days> FirstDayFrom(const TimeFields& calendar,
                                               chrono::local_days from) {
  const chrono::year_month_day date(from);
  const chrono::year last =
      calendar.years ? chrono::year(TimeFields::kLastYear) : date.year() + kRarestDay;
  for (chrono::year year = date.year(); year <= last; ++year) {
    const int index = static_cast<int>(year) - TimeFields::kFirstYear;
    if (calendar.years && (index < 0 || !(*calendar.years)[static_cast<size_t>(index)])) continue;
    const unsigned first = year == date.year() ? static_cast<unsigned>(date.month()) : 1;
    for (int month = FirstBitFrom(calendar.months, first); month <= 12;
         month = FirstBitFrom(calendar.months, month + 1)) {
      const bool begun = year / month == date.year() / date.month();
      const int day = FirstBitFrom(calendar.DaysIn(year / month),
                                   begun ? static_cast<unsigned>(date.day()) : 1);
      if (day <= 31) return chrono::local_days(year / month / day);
    }
  }
  return std::nullopt;
}

std::optional<Duration> FirstSecondFrom(const TimeFields& calendar, chrono::microseconds from) {
  std::optional<int64_t> found;
  for (const auto& [first, last, step] : calendar.microseconds) {
    const int64_t value = first + (std::max(from.count(), first) - first + step - 1) / step * step;
    if (value <= last) found = std::min(found.value_or(value), value);
  }
  if (!found) return std::nullopt;
  return chrono::floor<Duration>(chrono::microseconds(*found));
}

// `from` and the result both count from midnight.
std::optional<Duration> FirstTimeFrom(const TimeFields& calendar, Duration from) {
  while (from < 24h) {
    const int hour = FirstBitFrom(calendar.hours, from / 1h);
    from = std::max<Duration>(from, hour * 1h);
    const int minute = FirstBitFrom(calendar.minutes, from % 1h / 1min);
    const Duration start = hour * 1h + std::min(minute, 60) * 1min;
    if (hour > 23 || minute > 59) {
      from = start;
    } else if (const auto second = FirstSecondFrom(calendar, from - start)) {
      return start + *second;
    } else {
      from = start + 1min;
    }
  }
  return std::nullopt;
}

}  // namespace

uint64_t Progression::Bits() const {
  uint64_t bits = 0;
  for (int64_t value = first; value <= last; value += step) bits |= Bit(value);
  return bits;
}

uint64_t TimeFields::DaysIn(chrono::year_month month) const {
  const int64_t length = static_cast<unsigned>((month / chrono::last).day());
  const int64_t opens_on = chrono::weekday(chrono::local_days(month / 1)).c_encoding();
  // From a bit for each weekday to a bit for each day of the month that falls on one of them.
  const auto on = [&](uint64_t bits) {
    const uint64_t week = ((bits & 127) * (1 + Bit(7)) >> opens_on) & 127;
    return week * (Bit(1) + Bit(8) + Bit(15) + Bit(22) + Bit(29));
  };
  const auto week_from = [](int64_t day) { return uint64_t{127} << day; };

  uint64_t by_date = days;
  for (uint64_t left = days_from_end; left != 0; left &= left - 1) {
    by_date |= Bit(length + 1 - std::countr_zero(left));
  }
  const uint64_t all = Bit(length + 1) - 2;
  if (last_workday) by_date |= std::bit_floor(on(Progression{1, 5}.Bits()) & all);

  uint64_t by_weekday = on(weekdays) | (on(last_weekdays) & week_from(length - 6));
  for (int64_t before = 0; nth_weekdays >> before != 0; before += 7) {
    by_weekday |= on(nth_weekdays >> before) & week_from(before + 1);
  }
  return (either_day ? by_date | by_weekday : by_date & by_weekday) & all;
}

bool TimeFields::HasAnyDay() const {
  TimeFields every_year = *this;
  every_year.years.reset();
  return FirstDayFrom(every_year, {}).has_value();
}

std::optional<LocalTime> TimeFields::FirstFrom(LocalTime from) const {
  const chrono::local_days today = chrono::floor<chrono::days>(from);
  std::optional<Duration> time = FirstTimeFrom(*this, from - today);
  const auto day = FirstDayFrom(*this, time ? today : today + chrono::days(1));
  if (day != today) time = FirstTimeFrom(*this, 0s);
  if (!day || !time) return std::nullopt;
  return *day + *time;
}

}  // namespace heartwatch
