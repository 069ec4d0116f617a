#include <gtest/gtest.h>

#include "evaluator/schedule/schedule.h"
#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

TEST(ScheduleInWords, OfCron) {
  const std::pair<const char*, const char*> rows[] = {
      {"* * * * *", "every minute"},
      {"*/15 * * * *", "every 15 minutes"},
      {"@hourly", "every hour"},
      {"7 * * * *", "every hour at :07"},
      {"*/25 * * * *", "every hour at :00, :25 and :50"},
      {"5 */2 * * *", "every 2 hours at :05"},
      {"30 2 * * *", "at 02:30 every day"},
      {"0 */5 * * *", "at 00:00, 05:00, 10:00, 15:00 and 20:00 every day"},
      {"*/20 9-17 * * 1-5", "every 20 minutes from 09:00 to 17:40 on Monday to Friday"},
      {"*/10 1,4-6 * * *", "every 10 minutes in the hours 01 and 04 to 06"},
      {"0 8 * * 0,6", "at 08:00 on Saturday and Sunday"},
      {"0 8 * 6-8 *", "at 08:00 every day in June to August"},
      {"0 0 1-3,11,22 * *", "at 00:00 on the 1st to 3rd, 11th and 22nd of the month"},
      {"@yearly", "at 00:00 on the 1st of January"},
      {"0 0 L * *", "at 00:00 on the last day of the month"},
      {"0 0 LW * *", "at 00:00 on the last weekday of the month"},
      {"0 0 * * 1#2,5L", "at 00:00 on the 2nd Monday and the last Friday"},
      {"0 0 13 * 5", "at 00:00 on the 13th of the month and on Friday"},
      {"0 0 1-31 * 5", "at 00:00 every day"},
      {"@every 90m", "every 1h30m"},
  };
  for (const auto& [cron, words] : rows) {
    EXPECT_EQ(Must(Schedule::FromCron(cron)).RunBy(Scheduler::kDebian, {}).InWords(), words);
  }
}

TEST(ScheduleInWords, OfOnCalendar) {
  const std::pair<const char*, const char*> rows[] = {
      {"weekly", "at 00:00 on Monday"},
      {"Mon,Tue *-*-1..7 04:00",
       "at 04:00 on the 1st to 7th of the month if that is Monday or Tuesday"},
      {"*-02~3 12:00", "at 12:00 on the 3rd day from the end of February"},
      {"2030..2032-01-01", "at 00:00 on the 1st of January in 2030 to 2032"},
      {"03:00:30", "at 03:00, at second 30, every day"},
      {"*:*:0/20", "every minute, at second 0 to 40 in steps of 20"},
      {"*-02-30", "never"},
  };
  for (const auto& [event, words] : rows) {
    EXPECT_EQ(Must(Schedule::FromOnCalendar(event)).InWords(), words);
  }
}

TEST(ScheduleInWords, GivesEachReadingAndEachExpression) {
  EXPECT_EQ(Must(Schedule::FromCron("@weekly")).InWords(),
            "at 00:00 on Sunday; or, with another scheduler, at 00:00 on Monday");
  Schedule two = Must(Schedule::FromCron("0 1 * * *"));
  two.Add(Must(Schedule::FromCron("CRON_TZ=Asia/Tokyo 0 2 * * *")));
  EXPECT_EQ(two.InWords(), "at 01:00 every day; and at 02:00 every day (Asia/Tokyo)");
}

}  // namespace
}  // namespace heartwatch
