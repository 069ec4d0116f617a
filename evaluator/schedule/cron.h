#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "evaluator/schedule/time_fields.h"

namespace heartwatch {

// In lower case, with single spaces, and with the names that mean the same to all spelled out.
std::string NormalCron(std::string_view expression);

struct CronSyntax {
  std::string_view weekly = "0 0 * * 0";
  int last_weekday = 7;
  bool special_days = true;  // L, LW, 5L and 1#2.
};

// How the two day fields combine is left to the scheduler, which judges by their text.
struct CronFields {
  TimeFields calendar;
  std::string minute, hour, day, weekday;
};

// Reads what NormalCron gives. An error names the field at fault.
absl::StatusOr<CronFields> ParseCronFields(std::string_view expression, const CronSyntax& syntax);

inline bool StartsWithStar(std::string_view text) {
  return text.starts_with('*') || text.starts_with('?');
}

}  // namespace heartwatch
