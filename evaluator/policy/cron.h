#pragma once

#include <absl/status/statusor.h>
#include <absl/time/civil_time.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "evaluator/base/time.h"

namespace heartwatch {

// A five-field cron expression, run as Debian's cron runs it, clock changes included.
class Cron {
 public:
  // An error names the field at fault. An expression that can never match is refused.
  static absl::StatusOr<Cron> Parse(std::string_view expression);

  // The first run strictly later than `after`.
  [[nodiscard]] Time Next(Time after, absl::TimeZone zone) const;

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  [[nodiscard]] bool MatchesDay(absl::CivilDay day) const;
  [[nodiscard]] absl::CivilMinute FirstMatchFrom(absl::CivilMinute from) const;

  std::string text_;

  // One bit for each value that matches.
  uint64_t minutes_ = 0;
  uint64_t hours_ = 0;
  uint64_t days_ = 0;
  uint64_t months_ = 0;
  uint64_t weekdays_ = 0;
  bool both_day_fields_ = false;
  bool fixed_time_ = false;
};

}  // namespace heartwatch
