#pragma once

#include <absl/status/statusor.h>

#include <string_view>

#include "evaluator/schedule/time_fields.h"

namespace heartwatch {

// The first run after some time. Either is kNever if there is none.
struct Upcoming {
  Time possible = kNever;  // The earliest that any scheduler could start it.
  Time certain = kNever;   // By when every scheduler has started one.
};

// One expression, as one scheduler runs it.
struct Timetable {
  TimeFields calendar;

  // Finds the next run. Always right, but needed only near a clock change, where schedulers differ.
  Upcoming (*search)(const TimeFields&, Time after, absl::TimeZone) = nullptr;

  std::optional<Duration> every;  // For `@every`. Replaces `calendar` and `search`.

  bool irregular = false;  // It needs `search` away from clock changes too.
};

// Each scheduler has its own source file. `expression` is as NormalCron gives it.
absl::StatusOr<Timetable> DebianTimetable(std::string_view expression);
absl::StatusOr<Timetable> KubernetesTimetable(std::string_view expression);
absl::StatusOr<Timetable> SystemdTimetable(std::string_view expression);

Timetable SystemdTimetable(TimeFields calendar);

}  // namespace heartwatch
