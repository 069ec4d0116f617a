#pragma once

#include <absl/status/statusor.h>

#include <string_view>

#include "evaluator/schedule/time_fields.h"

namespace heartwatch {

// The first run after some time. Either is kNever if there is none.
struct Upcoming {
  Time possible = kNever;  // When one could start.
  Time certain = kNever;   // By when one must have.
};

// One expression, as one scheduler runs it.
struct Timetable {
  TimeFields calendar;

  // Right at any time, but needed only near a clock change, where the schedulers differ.
  Upcoming (*search)(const TimeFields&, Time after, absl::TimeZone) = nullptr;

  std::optional<Duration> every;  // Replaces both.

  bool irregular = false;  // It needs `search` away from clock changes too.
};

// One file for each. `expression` is as NormalCron gives it.
absl::StatusOr<Timetable> DebianTimetable(std::string_view expression);
absl::StatusOr<Timetable> KubernetesTimetable(std::string_view expression);
absl::StatusOr<Timetable> SystemdTimetable(std::string_view expression);

Timetable SystemdTimetable(TimeFields calendar);

}  // namespace heartwatch
