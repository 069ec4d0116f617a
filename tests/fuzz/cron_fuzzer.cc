// A cron expression, asked for its runs from shortly before clock changes.

#include "evaluator/policy/cron.h"
#include "tests/fuzz/fuzz.h"

namespace heartwatch {
namespace {

// An expression whose every run is lost to a clock change gets the end of a long search instead.
constexpr Duration kNoRunAtAll = 50 * 365 * 24h;

void CheckRuns(const Cron& cron, const char* zone_name, const char* start) {
  const absl::TimeZone zone = LoadZone(zone_name).value();
  const Cron reread = Cron::Parse(cron.text()).value();
  Time after = ParseTimestamp(start).value().time;
  for (int run = 0; run < 3; ++run) {
    const Time next = cron.Next(after, zone);
    REQUIRE(next > after && reread.Next(after, zone) == next);
    if (next - after > kNoRunAtAll) return;
    REQUIRE(next.time_since_epoch() % 1min == 0s);
    REQUIRE(cron.Next(after + (next - after) / 2, zone) == next);
    REQUIRE(cron.Next(next - 1ms, zone) == next);
    after = next;
  }
}

}  // namespace

void Fuzz(std::string_view input) {
  const absl::StatusOr<Cron> cron = Cron::Parse(input);
  if (!cron.ok()) return CheckError(cron.status());
  CheckRuns(*cron, "UTC", "2026-12-31T23:58:30Z");
  CheckRuns(*cron, "America/New_York", "2026-03-08T01:58:30-05:00");
  CheckRuns(*cron, "America/New_York", "2026-11-01T01:29:30-04:00");
  CheckRuns(*cron, "America/Santiago", "2026-09-05T23:58:30-04:00");
  CheckRuns(*cron, "Australia/Lord_Howe", "2026-04-05T01:44:30+11:00");
}

}  // namespace heartwatch
