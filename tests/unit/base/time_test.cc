#include "evaluator/base/time.h"

#include <gtest/gtest.h>

#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

TEST(Duration, IsReadInEveryForm) {
  const std::pair<const char*, Duration> rows[] = {
      {"500ms", 500ms}, {"90s", 90s},      {"1h30m", 90min},   {"2d", 48h},
      {"1w", 168h},     {"600", 10min},    {"0", 0s},          {"0.25", 250ms},
      {"1.5h", 90min},  {" 2 Days ", 48h}, {"1H 5min", 65min}, {"36500d", 36500 * 24h},
  };
  for (const auto& [text, want] : rows) {
    EXPECT_EQ(Must(ParseDuration(text)).count(), want.count()) << text;
  }
}

TEST(Duration, IsRefusedWithTheCause) {
  const std::pair<const char*, const char*> rows[] = {
      {"", "such as"},      {"m", "such as"},   {"1h30", "such as"},    {"5x", "such as"},
      {"1h-5m", "such as"}, {"nan", "such as"}, {"inf", "such as"},     {"1,5h", "such as"},
      {"-1", "negative"},   {"1M", "months"},   {"1e300", "100 years"}, {"36500d1ms", "100 years"},
  };
  for (const auto& [text, cause] : rows) {
    EXPECT_PRED2(Mentions, Cause(ParseDuration(text).status()), cause) << text;
  }
}

TEST(Duration, IsWrittenExactlyOrRoundedDown) {
  const struct {
    Duration duration;
    const char* exact;
    const char* rough;
  } rows[] = {
      {0s, "0s", "0s"},
      {999ms, "999ms", "999ms"},
      {1999ms, "1s999ms", "1s"},
      {5min - 1ms, "4m59s999ms", "4m59s"},
      {5min + 59s, "5m59s", "5m"},
      {24h - 1s, "23h59m59s", "23h59m"},
      {24h + 59min, "1d59m", "1d"},
      {8 * 24h + 2h, "8d2h", "8d2h"},
  };
  for (const auto& row : rows) {
    EXPECT_EQ(FormatDuration(row.duration), row.exact);
    EXPECT_EQ(RoughDuration(row.duration), row.rough);
  }
}

TEST(Timestamp, IsReadInEveryForm) {
  const struct {
    const char* text;
    Duration past_midnight;
    bool has_offset;
  } rows[] = {
      {"2027-01-05T00:00:00Z", 0s, true},
      {"2027-01-05t00:00:00z", 0s, true},
      {"2027-01-05 05:30:00+05:30", 0s, true},
      {"2027-01-04T19:00:00-0500", 0s, true},
      {"2027-01-05 01:00:00 +0100", 0s, true},
      {"2027-01-05T00:00:00.123456789Z", 123ms, true},
      {"2027-01-05T10:00:00", 10h, false},
      {" 2027-01-05 10:00:00.5\n", 10h + 500ms, false},
      {"1799107200", 0s, true},
      {"1799107200.25", 250ms, true},
      {"1799107200250", 250ms, true},
      {"1799107200250000", 250ms, true},
      {"1799107200250000000", 250ms, true},
  };
  for (const auto& row : rows) {
    const std::optional<Timestamp> read = ParseTimestamp(row.text);
    ASSERT_TRUE(read) << row.text;
    EXPECT_EQ(UnixMillis(read->time), UnixMillis(kMidnight + row.past_midnight)) << row.text;
    EXPECT_EQ(read->has_offset, row.has_offset) << row.text;
  }
}

TEST(Timestamp, NonsenseIsRefused) {
  for (const char* text : {"", "now", "infinite-future", "2027-01-05", "2027-02-29T00:00:00Z",
                           "2027-01-05T24:00:00Z", "2027-01-05T00:00:00Z!", "-1", "nan", "1e300"}) {
    EXPECT_FALSE(ParseTimestamp(text)) << text;
  }
}

TEST(Timestamp, IsWrittenWithAFractionOnlyWhereThereIsOne) {
  EXPECT_EQ(FormatTime(kMidnight), "2027-01-05T00:00:00Z");
  EXPECT_EQ(FormatTime(kMidnight + 50ms), "2027-01-05T00:00:00.050Z");
  EXPECT_EQ(FormatTime(kMidnight, Must(LoadZone("Asia/Kolkata"))), "2027-01-05T05:30:00+05:30");
  EXPECT_EQ(FormatTime(ParseTimestamp("0001-01-01T00:00:00Z").value().time),
            "0001-01-01T00:00:00Z");
}

TEST(Zone, MustBeAnIanaName) {
  EXPECT_EQ(Must(LoadZone("utc")), absl::UTCTimeZone());
  for (const char* name :
       {"", "Mars/Olympus", "America", "localtime", "/usr/share/zoneinfo/UTC", "Europe/../UTC"}) {
    EXPECT_PRED2(Mentions, Cause(LoadZone(name).status()), "unknown time zone") << name;
  }
}

}  // namespace
}  // namespace heartwatch
