#include "evaluator/store/durations.h"

#include <gtest/gtest.h>

#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

TEST(Durations, RecentRunsAreComparedWithTheTimeBefore) {
  // The range is days 0 to 30. A run takes 10s, and 30s from `slow_from` until `slow_until`.
  const struct {
    const char* why;
    Duration first, every, slow_from, slow_until, earlier, recent;
  } rows[] = {
      {"slow for most of the range", -720h, 24h, 48h, 720h, 10s, 30s},
      {"slow for the whole range", -720h, 24h, 0h, 720h, 10s, 30s},
      {"slow for its last two runs", -720h, 24h, 672h, 720h, 10s, 30s},
      {"every minute, and slow for a day", -720h, 1min, 696h, 720h, 10s, 30s},
      {"new in the range", 0h, 1h, 72h, 720h, 10s, 30s},
      {"monthly", -720h, 720h, 0h, 720h, 10s, 30s},
      {"one odd run", -720h, 24h, 696h, 720h, 10s, 10s},
      {"every minute, and a busy last hour", -720h, 1min, 719h, 720h, 10s, 10s},
      {"quick again", -720h, 24h, 48h, 600h, 10s, 10s},
      {"slow for long", -720h, 24h, -600h, 720h, 30s, 30s},
  };
  for (const auto& row : rows) {
    std::vector<TimedRun> runs{{kMidnight + 1s, 1h, false}};
    for (Duration at = row.first; at < 720h; at += row.every)
      runs.push_back(
          {kMidnight + at, at >= row.slow_from && at < row.slow_until ? 30s : 10s, true});
    const RunDurations found = DurationsOf(runs, kMidnight);
    EXPECT_EQ(found.earlier, row.earlier) << row.why;
    EXPECT_EQ(found.recent, row.recent) << row.why;
  }
}

TEST(Durations, NeedRunsInTheRange) {
  const RunDurations none = DurationsOf({{kMidnight - 1h, 1s, true}}, kMidnight);
  EXPECT_FALSE(none.usual || none.latest || none.recent || none.earlier);
  const RunDurations one = DurationsOf({{kMidnight, 1s, true}}, kMidnight);
  EXPECT_EQ(one.usual, 1s);
  EXPECT_FALSE(one.recent || one.earlier);
}

}  // namespace
}  // namespace heartwatch
