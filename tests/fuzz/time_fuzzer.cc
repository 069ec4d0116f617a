// A duration or a timestamp: whatever is read is within range, and reads the same once written.

#include "evaluator/base/time.h"
#include "tests/fuzz/fuzz.h"

namespace heartwatch {

void Fuzz(std::string_view input) {
  if (const absl::StatusOr<Duration> duration = ParseDuration(input); duration.ok()) {
    REQUIRE(*duration >= 0s && *duration <= 100 * 365 * 24h);
    REQUIRE(ParseDuration(FormatDuration(*duration)).value() == *duration);
    const Duration rough = ParseDuration(RoughDuration(*duration)).value();
    REQUIRE(rough <= *duration && rough >= *duration / 2);
  } else {
    CheckError(duration.status());
  }

  if (const std::optional<Timestamp> timestamp = ParseTimestamp(input)) {
    // An offset or a leap second can carry a four-digit year just past either end.
    const absl::civil_year_t year = absl::UTCTimeZone().At(ToAbsl(timestamp->time)).cs.year();
    REQUIRE(year >= -1 && year <= 10'000);
    if (year < 1000 || year > 9999) return;
    const Timestamp again = ParseTimestamp(FormatTime(timestamp->time)).value();
    REQUIRE(again.time == timestamp->time && again.has_offset);
  }
}

}  // namespace heartwatch
