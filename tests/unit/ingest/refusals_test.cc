#include "exporter/runtime/refusals.h"

#include <gtest/gtest.h>

#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

RefusedReport RefusalOf(std::string agent) {
  return {RefusalCause::kUnauthenticated, std::move(agent), "unknown token", "/ping"};
}

TEST(Refusals, AlikeOnesAreCountedAsOneAndLoggedEveryTenMinutes) {
  Refusals refusals;
  const SteadyTime start;
  EXPECT_EQ(refusals.Add(RefusalOf("a"), kMidnight, start),
            "refused a report for a (unauthenticated): unknown token; through /ping");
  EXPECT_TRUE(refusals.Add(RefusalOf("b"), kMidnight, start));
  EXPECT_FALSE(refusals.Add(RefusalOf("a"), kMidnight + 9min, start + 10min - 1ms));
  EXPECT_PRED2(Mentions,
               refusals.Add(RefusalOf("a"), kMidnight + 10min, start + 10min).value_or(""),
               "1 before it were not logged");

  const std::vector<Refusals::Entry> latest = refusals.Latest();
  ASSERT_EQ(latest.size(), 2U);
  EXPECT_EQ(latest[0].report.agent, "a");
  EXPECT_EQ(latest[0].count, 3);
  EXPECT_EQ(latest[0].first_at, kMidnight);
  EXPECT_EQ(latest[0].last_at, kMidnight + 10min);
}

TEST(Refusals, AFloodFillsNeitherTheLogNorTheList) {
  Refusals refusals;
  const SteadyTime start;
  int lines = 0;
  for (int i = 0; i < 2000; ++i) {
    lines += refusals.Add(RefusalOf(std::to_string(i)), kMidnight, start + 1ms * i) ? 1 : 0;
  }
  EXPECT_EQ(lines, Refusals::kLinesPerMinute);
  const std::vector<Refusals::Entry> latest = refusals.Latest();
  EXPECT_EQ(latest.size(), Refusals::kMostKept);
  EXPECT_EQ(latest.front().report.agent, "1999");
  EXPECT_EQ(latest.back().report.agent, "1500");
  // One that the flood kept out of the log gets its line when it comes again.
  EXPECT_TRUE(refusals.Add(RefusalOf("1999"), kMidnight, start + 1min));
}

}  // namespace
}  // namespace heartwatch
