#pragma once

#include <vector>

#include "evaluator/base/names.h"
#include "evaluator/calendar/calendars.h"

namespace heartwatch {

enum class Day : uint8_t { kMon, kTue, kWed, kThu, kFri, kSat, kSun };
constexpr auto NamesOf(Day) { return Names("mon", "tue", "wed", "thu", "fri", "sat", "sun"); }

// A span of local time on some days of the week, or all the time outside it.
struct Hours {
  std::string name;
  std::vector<Day> days;  // The days on which the span begins.
  Duration from{};
  Duration until{};  // Falls on the next day, unless it is after `from`.
  absl::TimeZone zone;
  bool outside = false;
  std::vector<std::string> except{};  // Calendars whose events are cut out of the span.

  // The first wall time from `wall` on that is within these hours. If that is years off, the answer
  // may be a time at which to ask again, or kNever.
  [[nodiscard]] Time NextOpen(Time wall, const Calendars& calendars) const;
  bool operator==(const Hours&) const = default;
};

}  // namespace heartwatch
