#include <fmt/core.h>
#include <gtest/gtest.h>

#include "evaluator/load/load.h"
#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

// The stories begin on Tuesday. Wednesday, from 1d to 2d, is a holiday.
const std::string kHolidays = R"(
calendars: {holidays: {dates: [2027-01-06]}, freeze: {file: freeze.ics}}
hours: {office: {from: '09:00', until: '18:00', except: holidays}}
)";
const std::string kRan = " type=run-finished exit_code=0";

TEST(DaysOff, NothingIsExpectedOnThem) {
  const std::string daily = "cron: '0 7 * * *', grace: 30m, except: [holidays]";
  ExpectEvents(
      {
          {"a run", daily, "7h" + kRan + "; 3d wait", "2d7h30m heartbeat-stale"},
          {"one that comes all the same", daily, "7h" + kRan + "; 31h" + kRan + "; 3d wait",
           "2d7h30m heartbeat-stale"},
          {"one that fails is a failure", daily,
           "7h" + kRan + "; 31h type=run-finished exit_code=1", "1d7h failed"},
          {"the day before is owed", daily, "0s" + kRan + "; 8h wait", "7h30m heartbeat-stale"},
          {"in the agent's zone",
           "cron: '0 7 * * *', grace: 30m, timezone: Asia/Tokyo, except: holidays",
           "0s" + kRan + "; 2d wait", "1d22h30m heartbeat-stale"},
          {"a heartbeat", "threshold: 10m, except: holidays", "23h-23h58m/2m; 3d wait",
           "2d10m heartbeat-stale"},
          {"a threshold that ends in it", "threshold: 4h, except: holidays", "0s-21h/3h; 3d wait",
           "2d4h heartbeat-stale"},
          {"a threshold that ends before it", "threshold: 4h, except: holidays",
           "0s-20h/2h; 3d wait", "1d heartbeat-stale"},
          {"an interval that ends before it", "interval: 2h, grace: 2h, except: holidays",
           "0s-21h/3h; 3d wait", "1d1h heartbeat-stale"},
          {"a daily interval", "interval: 1d, grace: 1h, except: holidays",
           "7h" + kRan + "; 4d wait", "3d1h heartbeat-stale"},
          {"a feed", "cron: '0 7 * * *', grace: 30m, except: freeze",
           "7h" + kRan + "; 8h feed freeze 1d 3d x; 9h restart; 4d wait",
           "3d7h30m heartbeat-stale"},
          {"a day that the feed takes back", "cron: '0 7 * * *', grace: 30m, except: freeze",
           "0s feed freeze 1d 3d x; 7h" + kRan + "; 2d feed freeze; 4d wait",
           "2d7h30m heartbeat-stale"},
      },
      kHolidays);
}

TEST(DaysOff, AreOutsideHours) {
  ExpectMessages({{"the phone rings at once",
                   "threshold: 10w, escalation: [{notify: phone, outside: office}, {notify: "
                   "oncall, during: office}]",
                   "33h20m status=failed; 3d wait", "1d9h20m phone down; 2d9h oncall down"}},
                 kHolidays);
}

TEST(DaysOff, TeachALearnedScheduleNothing) {
  const auto weeks = [](std::string_view except) {
    Rig rig(
        fmt::format("calendars: {{off: {{dates: [2027-01-08, 2027-01-15, 2027-01-22]}}}}\n"
                    "defaults: {{interval: auto, {}}}",
                    except));
    for (int day = 0; day < 24; ++day) {
      rig.RunTo(day * 24h + 7h);
      if (day % 7 != 3) rig.Beat("a", kRan);
    }
    rig.RunTo(25 * 24h);
    return rig.Events();
  };
  // The fourth Friday is no holiday, and its run does not come.
  EXPECT_EQ(weeks("except: off"), "24d8h30m heartbeat-stale");
  EXPECT_FALSE(Mentions(weeks(""), "24d"));
}

TEST(Maintenance, CanFollowACalendar) {
  const std::string window = kHolidays + "maintenance: [{match: a, calendar: freeze}]";
  ExpectMessages(
      {
          {"a failure waits", "threshold: 10w, escalation: chat",
           "0s feed freeze 1h 3h x; 2h status=failed; 4h wait", "3h chat down"},
          {"a run is not owed", "cron: '0 2 * * *', grace: 10m, escalation: chat",
           "0s" + kRan + "; 1m feed freeze 1h 3h x; 2d wait", "1d2h10m chat down"},
          {"the event is cancelled", "threshold: 10w, escalation: chat",
           "0s feed freeze 1h 9h x; 2h status=failed; 3h feed freeze; 4h wait", "3h chat down"},
      },
      window);
}

TEST(PlannedSilence, HoldsPagesOnlyWhileItLasts) {
  const std::string service = "threshold: 10w, escalation: chat";
  const std::string job = "cron: '0 2 * * *', grace: 10m, escalation: chat";
  ExpectMessages({
      {"before", service, "0s plan 1h 3h; 30m status=failed; 4h wait", "30m chat down"},
      {"during", service, "0s plan 1h 3h; 1m restart; 2h status=failed; 4h wait", "3h chat down"},
      {"two at different times", service, "0s plan 1h 3h; 0s plan 5h 6h; 2h status=failed; 4h wait",
       "3h chat down"},
      {"a run is still owed", job, "0s" + kRan + "; 1m plan 1h 3h; 4h wait", "3h chat down"},
      {"or is not", job, "0s" + kRan + "; 1m plan 1h 3h no-runs; 2d wait", "1d2h10m chat down"},
      {"after a restart too", job, "0s" + kRan + "; 1m plan 1h 3h no-runs; 4h restart; 2d wait",
       "1d2h10m chat down"},
      {"or a step of the clock", job, "0s" + kRan + "; 1m plan 1h 3h no-runs; 4h back 1d; 20h wait",
       ""},
      {"lifted before the run", job, "0s" + kRan + "; 1m plan 1h 3h no-runs; 90m lift; 4h wait",
       "2h10m chat down"},
      {"lifted after it", job, "0s" + kRan + "; 1m plan 1h 5h no-runs; 3h lift; 2d wait",
       "1d2h10m chat down"},
      {"a run that fails in it", job,
       "0s plan 1h 3h no-runs; 2h type=run-finished exit_code=1; 4h wait", "3h chat down"},
      {"a run that was missed before it", job, "0s" + kRan + "; 1m plan 2h5m 3h no-runs; 4h wait",
       "3h chat down"},
      {"a service that stays down", "threshold: 10m, escalation: chat",
       "0s plan 1h 3h no-runs; 0s-1h/5m; 4h wait", "3h chat down"},
  });
}

TEST(Feed, ThatStaysUnreadableIsOwnTrouble) {
  Rig rig(kHolidays);
  const auto trouble_at = [&](Duration elapsed) {
    rig.RunTo(elapsed);
    return rig.core().LesserTrouble(rig.now()).value_or("");
  };
  rig.Feed("freeze", {});
  rig.core().TakeFeed("freeze", absl::UnavailableError("HTTP 500"), rig.now());
  EXPECT_EQ(trouble_at(29min), "");
  Play(rig, "29m restart");
  EXPECT_EQ(trouble_at(30min),
            "the calendar freeze cannot be read, and its last copy stays in force: HTTP 500");
  rig.Feed("freeze", {});
  EXPECT_EQ(trouble_at(31min), "");
}

TEST(Maintenance, IsNotReopenedByAClockThatWasWrongForMinutes) {
  ExpectMessages(
      {{"a failure pages at once", "threshold: 10w, escalation: chat",
        "0s; 3h back 1h; 3h2m forward 1h; 3h31m status=failed; 5h wait", "3h31m chat down"}},
      "maintenance: [{match: a, cron: '10 2 * * *', duration: 30m}]");
}

}  // namespace
}  // namespace heartwatch
