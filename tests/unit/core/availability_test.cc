#include "evaluator/fleet/availability.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

Time Minute(int minute) { return kMidnight + minute * 1min; }

// Over the minutes 100 to 200: uptime, incidents, time to acknowledge and time to recover.
std::string Figures(const std::vector<Watch>& watches) {
  const Availability found = AvailabilityOf(watches, {Minute(100), Minute(200)});
  const auto show = [](std::optional<Duration> mean) { return mean ? FormatDuration(*mean) : "-"; };
  return fmt::format("{} {} {} {}", found.uptime ? fmt::format("{:.2f}", *found.uptime) : "-",
                     found.incidents, show(found.to_acknowledge), show(found.to_recover));
}

TEST(Availability, FollowsTheEvents) {
  using enum EventType;
  const struct {
    const char* why;
    std::vector<std::pair<int, EventType>> events;
    int known_since;
    const char* want;
  } rows[] = {
      {"never down", {}, 0, "1.00 0 - -"},
      {"means",
       {{110, kDown}, {112, kAcknowledged}, {120, kRecovered}, {130, kDown}, {150, kRecovered}},
       0,
       "0.70 2 2m 15m"},
      {"the first acknowledgement",
       {{110, kDown}, {112, kAcknowledged}, {118, kAcknowledged}},
       0,
       "0.10 1 2m -"},
      {"across the start",
       {{80, kDown}, {90, kAcknowledged}, {110, kRecovered}},
       0,
       "0.90 1 - 30m"},
      {"across the end", {{190, kDown}, {210, kAcknowledged}, {220, kRecovered}}, 0, "0.90 1 - -"},
      {"across both", {{10, kDown}, {300, kRecovered}}, 0, "0.00 1 - -"},
      {"outside", {{10, kDown}, {20, kRecovered}, {200, kDown}}, 0, "1.00 0 - -"},
      {"of no length", {{150, kDown}, {150, kRecovered}}, 0, "1.00 1 - 0s"},
      {"a young agent", {{175, kDown}}, 150, "0.50 1 - -"},
      {"one that came later", {}, 250, "- 0 - -"},
      {"a pause is no recovery, and no time",
       {{110, kDown}, {120, kPaused}, {170, kResumed}},
       0,
       "0.80 1 - -"},
      {"paused throughout", {{50, kPaused}, {150, kPaused}}, 0, "- 0 - -"},
      {"retention took its beginning", {{105, kAcknowledged}, {120, kRecovered}}, 0, "0.80 1 - -"},
      {"or that of a pause", {{150, kResumed}, {175, kDown}}, 0, "0.50 1 - -"},
  };
  for (const auto& row : rows) {
    Watch watch{{Minute(row.known_since), kNever}};
    for (const auto& [minute, type] : row.events) watch.events.push_back({type, Minute(minute)});
    EXPECT_EQ(Figures({watch}), row.want) << row.why;
  }
}

TEST(Availability, CountsEachWatchAndNoTimeBetweenThem) {
  using enum EventType;
  const TimeRange first{Minute(0), Minute(120)};
  const Watch back{{Minute(170), kNever}};
  const struct {
    const char* why;
    std::vector<Watch> watches;
    const char* want;
  } rows[] = {
      {"none", {}, "- 0 - -"},
      {"archiving is no recovery", {{first, {{kDown, Minute(110)}}}}, "0.50 1 - -"},
      {"archived as it went down", {{first, {{kDown, Minute(120)}}}}, "1.00 1 - -"},
      {"it came back", {{first, {{kDown, Minute(110)}}}, back}, "0.80 1 - -"},
      {"a pause ends with its watch",
       {{first, {{kPaused, Minute(110)}}}, {back.span, {{kDown, Minute(190)}}}},
       "0.75 1 - -"},
      {"it came back with its failure",
       {{first, {{kDown, Minute(110)}}}, {back.span, {{kRecovered, Minute(180)}}}},
       "0.60 2 - 10m"},
      {"away throughout", {{{Minute(0), Minute(50)}}, {{Minute(250), kNever}}}, "- 0 - -"},
      {"down before the records", {{first, {}, {{kDown, kAtOnce}}}, back}, "0.60 1 - -"},
      {"paused before the records", {{first, {}, {{kPaused, kAtOnce}}}}, "- 0 - -"},
  };
  for (const auto& row : rows) EXPECT_EQ(Figures(row.watches), row.want) << row.why;
}

}  // namespace
}  // namespace heartwatch
