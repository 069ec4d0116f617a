#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "evaluator/schedule/time_fields.h"

namespace heartwatch {

// The expression in lower case, with single spaces. Nicknames such as @daily are spelled out, if
// they mean the same to every scheduler.
std::string NormalCron(std::string_view expression);

struct CronSyntax {
  std::string_view weekly = "0 0 * * 0";
  int last_weekday = 7;
  bool special_days = true;  // L, LW, 5L and 1#2.
};

// Keeps the fields' text too, since each scheduler uses that to decide how the day fields combine.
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
