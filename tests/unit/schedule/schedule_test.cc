#include "evaluator/schedule/schedule.h"

#include <gtest/gtest.h>

#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

Schedule InNewYork(const char* cron, std::optional<Scheduler> scheduler) {
  return Must(Schedule::FromCron(cron)).RunBy(scheduler, Must(LoadZone("America/New_York")));
}

Time In2026(const std::string& time) {
  return At("2026-" + time.substr(0, 11) + ":00" + time.substr(11));
}

TEST(Schedule, WithNoSchedulerAllowsWhatAnyStartsAndDemandsWhatAllDo) {
  const std::array<const char*, 4> rows[] = {
      // The expression and a time; then the next possible run, and the next certain one.
      {"30 2 * * *", "03-07T12:00-05", "03-08T03:00-04", "03-09T02:30-04"},
      {"30 1 * * *", "11-01T01:30-04", "11-01T01:30-05", "11-02T01:30-05"},
      {"30 * * * *", "11-01T01:30-04", "11-01T01:30-05", "11-01T02:30-05"},
      {"30 * * * *", "11-01T01:10-05", "11-01T01:30-05", "11-01T02:30-05"},
      {"0 0 */2 * 1", "01-01T00:00-05", "01-03T00:00-05", "01-05T00:00-05"},
      {"0 0 13 * 5", "01-01T00:00-05", "01-02T00:00-05", "02-13T00:00-05"},
      {"0 0 * * 1/2", "01-02T00:00-05", "01-04T00:00-05", "01-05T00:00-05"},
      {"@weekly", "01-01T00:00-05", "01-04T00:00-05", "01-05T00:00-05"},
      // One that refuses the expression, or would never run it, has no say.
      {"0 0 */2 * 7", "01-01T00:00-05", "01-11T00:00-05", "01-11T00:00-05"},
      {"0 0 30 2 mon", "01-01T00:00-05", "02-02T00:00-05", "02-02T00:00-05"},
      {"30 2 8 3 */7", "01-01T00:00-05", "03-01T02:30-05", "03-08T03:00-04"},
      {"@every 90m", "01-01T00:07-05", "01-01T01:37-05", "01-01T01:37-05"},
      {"CRON_TZ=Asia/Tokyo 0 9 * * ?", "01-01T12:00-05", "01-02T09:00+09", "01-02T09:00+09"},
  };
  for (const auto& [cron, after, possible, certain] : rows) {
    const Upcoming next = InNewYork(cron, std::nullopt).After(In2026(after));
    EXPECT_EQ(FormatTime(next.possible), FormatTime(In2026(possible))) << cron;
    EXPECT_EQ(FormatTime(next.certain), FormatTime(In2026(certain))) << cron;
  }
}

TEST(Schedule, FindsARunThatIsYearsAway) {
  const Time from = At("2027-01-01T00:00:00Z");
  const auto next = [&](const char* cron) {
    return InNewYork(cron, Scheduler::kDebian).Next(from);
  };
  EXPECT_EQ(next("0 12 29 2 */7"), At("2032-02-29T17:00:00Z"));
  EXPECT_EQ(InNewYork("0 12 29 2 */7", Scheduler::kDebian).Next(At("2033-01-01T00:00:00Z")),
            At("2060-02-29T17:00:00Z"));
  // Summer time skips its hour until the 15th is a Sunday, or for ever.
  EXPECT_EQ(next("* 2 9-15 3 */7"), At("2037-03-15T06:00:00Z"));
  EXPECT_EQ(next("* 2 8-14 3 */7"), kNever);
}

TEST(Schedule, TheLatestSlotOfSeveralExpressionsIsTheLatestOfEachInAnyOrderOfAsking) {
  const std::array crons{"0 0 29 2 *", "15 9 * * 1", "*/20 10 * * 1-3", "0 0 1 * *"};
  Schedule all = InNewYork("* 2 8-14 3 */7", Scheduler::kDebian);
  for (const char* cron : crons) all.Add(Must(Schedule::FromCron(cron)));
  std::mt19937 random(1);
  Time time = kMidnight;
  for (int i = 0; i < 300; ++i) {
    time += Roll(random, -60, 100) * (i % 2 == 0 ? 1min : 20min);
    const std::optional<Time> got = all.Latest(time);
    const std::optional<Time> just_before = all.Latest(time - 5min);
    for (const auto& [asked, answer] : {std::pair{time, got}, {time - 5min, just_before}}) {
      std::optional<Time> want;
      for (const char* cron : crons)
        want = std::max(want, InNewYork(cron, Scheduler::kDebian).Latest(asked));
      ASSERT_EQ(answer, want) << FormatTime(asked);
    }
  }
}

TEST(Schedule, TheLatestSlotIsOneThatAnySchedulerCouldHaveStarted) {
  const auto latest = [](const char* cron, std::optional<Scheduler> scheduler, const char* time) {
    return InNewYork(cron, scheduler).Latest(In2026(time));
  };
  EXPECT_EQ(latest("30 2 * * *", {}, "03-08T12:00-04"), In2026("03-08T03:00-04"));
  EXPECT_EQ(latest("30 2 * * *", Scheduler::kSystemd, "03-08T12:00-04"), In2026("03-07T02:30-05"));
  EXPECT_EQ(latest("30 1 * * *", {}, "11-01T12:00-05"), In2026("11-01T01:30-05"));
  EXPECT_EQ(latest("30 1 * * *", Scheduler::kDebian, "11-01T12:00-05"), In2026("11-01T01:30-04"));
  EXPECT_EQ(latest("0 0 29 2 *", {}, "06-01T00:00-04"), At("2024-02-29T00:00:00-05:00"));
  EXPECT_EQ(latest("0 0 30 2 *", Scheduler::kKubernetes, "06-01T00:00-04"), std::nullopt);
  EXPECT_EQ(latest("@every 1h", {}, "06-01T00:00-04"), std::nullopt);
}

TEST(Schedule, TheLatestSlotChangesExactlyAtEachSlot) {
  for (const char* cron : {"*/20 1-3 * * *", "* 2 1 * *", "30 1,2 */2 * 1", "@weekly"}) {
    const Schedule schedule = InNewYork(cron, std::nullopt);
    for (const char* start : {"03-01T00:00-05", "10-29T00:00-04"}) {
      Time slot = schedule.After(In2026(start)).possible;
      for (int i = 0; i < 80; ++i) {
        const Time next = schedule.After(slot).possible;
        ASSERT_EQ(schedule.Latest(slot), slot) << cron << " " << FormatTime(slot);
        ASSERT_EQ(schedule.Latest(next - 1ms), slot) << cron << " " << FormatTime(slot);
        slot = next;
      }
    }
  }
}

TEST(Schedule, OnCalendarIsRefusedWithThePartAtFault) {
  const std::pair<const char*, const char*> rows[] = {
      {" ", "expected an event"},
      {"often", "weekday 'often'"},
      {"Sat..Mon", "weekdays 'sat..mon'"},
      {"*:*/15", "as in 0/2"},
      {"24:00", "hour '24'"},
      {"5..3:00", "backwards"},
      {"*:0/0", "step above 0"},
      {"*:50/20", "too long"},
      {"*:*:60", "second '60'"},
      {"1:2:3:4", "time '1:2:3:4'"},
      {"2200-01-01", "year '2200'"},
      {"*-13-01", "month '13'"},
      {"*-*~29", "day from the end '29'"},
      {"12", "date '12'"},
      {"@99999999999999999999", "date"},
      {"12:00 13:00", "word '13:00'"},
      {"12:00 CEST", "time zone 'CEST'"},
  };
  for (const auto& [expression, cause] : rows) {
    EXPECT_PRED2(Mentions, Cause(Schedule::FromOnCalendar(expression).status()), cause);
  }
}

TEST(Schedule, OneWithNoMoreRunsIsNeverLateButKeepsItsOtherRules) {
  const std::string never = "cron: '0 0 30 2 *', scheduler: kubernetes";
  ExpectEvents({
      {"silence", never, "0s instance=x; 1h restart; 1d wait", ""},
      {"steps of the clock", never, "0s snooze=1h; 1m back 2h; 1h; 2h forward 9h; 1d wait", ""},
      {"a run that hangs", never, "0s type=run-started; 2h wait", "1h run-overdue"},
      {"a failed run", never, "1m type=run-finished exit_code=1; 1h wait", "1m failed"},
  });
}

}  // namespace
}  // namespace heartwatch
