#include "evaluator/schedule/cron_writer.h"

#include <gtest/gtest.h>

#include "evaluator/base/text.h"
#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

using enum Scheduler;

std::string WrittenFor(const Schedule& schedule, Scheduler runner) {
  std::vector<std::string> lines;
  for (const CronLine& line : schedule.CronFor(runner)) lines.push_back(line.expression);
  return Join(lines, "; ");
}

TEST(CronFor, SaysTheSameRunsOrNothing) {
  const struct {
    const char* cron;
    std::optional<Scheduler> scheduler;
    const char *debian, *kubernetes;
  } rows[] = {
      {"*/5 9-17 * * mon-fri", {}, "*/5 9-17 * * mon-fri", "*/5 9-17 * * mon-fri"},
      {"CRON_TZ=Asia/Tokyo 0 3 * * 7", {}, "0 3 * * 7", "0 3 * * 0"},
      {"0 3 * * sat-sun", {}, "0 3 * * 0,6", "0 3 * * 0,6"},
      {"5/20 3 ? * *", {}, "5,25,45 3 * * *", "5/20 3 ? * *"},
      {"@weekly", kSystemd, "0 0 * * 1", "0 0 * * 1"},
      {"@every 2h", {}, "0 */2 * * *", "@every 2h"},
      {"@every 90m", {}, "", "@every 90m"},
      {"0 0 */10 * mon", kDebian, "0 0 */10 * mon", ""},
      {"0 0 */10 * mon", kKubernetes, "0 0 1,11,21,31 * 1", "0 0 */10 * mon"},
      {"0 0 L * *", {}, "", ""},
  };
  for (const auto& row : rows) {
    const Schedule schedule = Must(Schedule::FromCron(row.cron)).RunBy(row.scheduler, {});
    EXPECT_EQ(WrittenFor(schedule, kDebian), row.debian) << row.cron;
    EXPECT_EQ(WrittenFor(schedule, kKubernetes), row.kubernetes) << row.cron;
  }
}

TEST(CronFor, TranslatesATimer) {
  const std::pair<const char*, const char*> rows[] = {{"Mon..Fri 03:15", "15 3 * * 1-5"},
                                                      {"*:0/15", "*/15 * * * *"},
                                                      {"Mon *-*-1..7 03:00", ""},
                                                      {"03:00:30", ""},
                                                      {"2030-01-01", ""},
                                                      {"*-*~1", ""}};
  for (const auto& [timer, cron] : rows)
    EXPECT_EQ(WrittenFor(Must(Schedule::FromOnCalendar(timer)), kKubernetes), cron) << timer;
}

TEST(CronFor, ACrontabHasOneZone) {
  Schedule schedule = Must(Schedule::FromCron("0 3 * * *"));
  schedule.Add(Must(Schedule::FromCron("TZ=Asia/Tokyo 0 4 * * *")));
  EXPECT_EQ(WrittenFor(schedule, kDebian), "");
  EXPECT_EQ(schedule.CronFor(kKubernetes).at(1).zone.name(), "Asia/Tokyo");
}

TEST(WriteCron, GivesAnIntervalOnlyEvenGaps) {
  const std::pair<Duration, const char*> rows[] = {{1min, "* * * * *"},
                                                   {15min, "*/15 * * * *"},
                                                   {1h, "0 * * * *"},
                                                   {12h, "0 */12 * * *"},
                                                   {24h, "0 0 * * *"},
                                                   {168h, "0 0 * * 0"},
                                                   {30s, ""},
                                                   {7min, ""},
                                                   {90min, ""},
                                                   {5h, ""},
                                                   {48h, ""}};
  for (const auto& [interval, cron] : rows)
    EXPECT_EQ(WriteCron(interval, kDebian).value_or(""), cron) << FormatDuration(interval);
  EXPECT_EQ(WriteCron(48h, kKubernetes), "@every 48h");
}

}  // namespace
}  // namespace heartwatch
