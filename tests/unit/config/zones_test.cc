#include <gtest/gtest.h>

#include "evaluator/load/load.h"
#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

TEST(Zones, WindowsAndHoursFollowTheDefaultUnlessTheyNameTheirOwn) {
  const std::string rest = R"(
hours: {plain: {from: "09:00"}, own: {from: "09:00", timezone: UTC}}
maintenance:
  - {match: a, cron: "0 3 * * *", duration: 1h}
  - {match: a, cron: "0 3 * * *", duration: 1h, timezone: UTC})";
  const std::pair<const char*, const char*> rows[] = {
      {"", "UTC"},
      {"defaults: {grace: 1m}", "UTC"},
      {"defaults: {timezone: Asia/Tokyo}", "Asia/Tokyo"}};
  for (const auto& [defaults, zone] : rows) {
    const ConfigPtr config = Must(ParseConfig(defaults + rest));
    EXPECT_EQ(config->paging.hours.at("plain").zone.name(), zone);
    EXPECT_EQ(config->paging.hours.at("own").zone.name(), "UTC");
    EXPECT_EQ(config->maintenance[0].opens.value().zone().name(), zone);
    EXPECT_EQ(config->maintenance[1].opens.value().zone().name(), "UTC");
  }
}

}  // namespace
}  // namespace heartwatch
