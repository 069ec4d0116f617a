#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <vector>

#include "evaluator/base/time.h"

namespace heartwatch {

// What a clock on the wall shows, in no particular zone.
using LocalTime = std::chrono::local_time<Duration>;

constexpr uint64_t Bit(int64_t value) { return uint64_t{1} << value; }
constexpr bool HasBit(uint64_t bits, int64_t value) { return (bits & Bit(value)) != 0; }

// The values `first`, `first + step` and so on, up to `last`.
struct Progression {
  int64_t first = 0;
  int64_t last = 0;
  int64_t step = 1;

  [[nodiscard]] uint64_t Bits() const;
  bool operator==(const Progression&) const = default;
};

// The local times that an expression names. Each integer has one bit for each value that matches.
struct TimeFields {
  static constexpr int kFirstYear = 1970;
  static constexpr int kLastYear = 2199;

  std::optional<std::bitset<kLastYear - kFirstYear + 1>> years;  // None is every year.
  uint64_t months = 0;

  uint64_t days = 0;
  uint64_t days_from_end = 0;  // The last day is 1.
  bool last_workday = false;

  uint64_t weekdays = 0;  // Sunday is 0.
  uint64_t last_weekdays = 0;
  uint64_t nth_weekdays = 0;  // Seven bits for each week of the month.

  bool either_day = false;  // A match of either the date or the weekday is enough.

  uint64_t hours = 0;
  uint64_t minutes = 0;
  std::vector<Progression> microseconds{{}};

  // How far an OnCalendar step with no end, such as `0/7`, lands past the end of its field: for the
  // day, the hour, the minute and the second.
  std::array<Duration, 4> overshoots{};

  [[nodiscard]] uint64_t DaysIn(std::chrono::year_month month) const;

  // False for 30 February. It takes no account of `years`.
  [[nodiscard]] bool HasAnyDay() const;

  // The first match at or after `from`.
  [[nodiscard]] std::optional<LocalTime> FirstFrom(LocalTime from) const;

  bool operator==(const TimeFields&) const = default;
};

}  // namespace heartwatch
