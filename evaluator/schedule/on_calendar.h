#pragma once

#include <absl/status/statusor.h>

#include <string_view>

#include "evaluator/schedule/time_fields.h"

namespace heartwatch {

struct CalendarEvent {
  TimeFields calendar;
  std::optional<absl::TimeZone> zone;
};

// Reads a timer's OnCalendar, as systemd.time(7) describes it. An error names the part at fault.
absl::StatusOr<CalendarEvent> ParseCalendarEvent(std::string_view expression);

}  // namespace heartwatch
