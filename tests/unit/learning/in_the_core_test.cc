// Learned schedules, together with the rest of the core.

#include <gtest/gtest.h>

#include "evaluator/store/records.h"
#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

// The rig begins on a Tuesday. Each script leaves the job learned, and goes on from day 3.
const std::string kHourlyRuns = "0s-3d/1h type=run-finished; ";

TEST(Learned, SchedulesYieldToThoseThatAreGiven) {
  ExpectEvents({
      {"none is given", "", kHourlyRuns + "4d wait", "3d1h45m heartbeat-stale"},
      {"an interval", "interval: 6h", kHourlyRuns + "4d wait", "3d7h heartbeat-stale"},
      {"a cron expression", "cron: '0 12 * * *'", kHourlyRuns + "4d wait", "3d13h heartbeat-stale"},
      {"only a grace", "grace: 5m", kHourlyRuns + "4d wait", "3d1h5m heartbeat-stale"},
      {"heartbeats keep their threshold", "", "0s-1h/1m; 2h wait", "1h10m heartbeat-stale"},
      {"unless they ask", "interval: auto", "0s-3d/20m; 4d wait", "3d35m heartbeat-stale"},
      {"never", "interval: never", "0s type=run-finished; 3d type=run-finished exit_code=1",
       "3d failed"},
      {"never, for a run that hangs", "interval: never", "0s type=run-started; 2h wait",
       "1h run-overdue"},
  });
}

TEST(Learned, SchedulesOutlastWhatHappensToHeartwatch) {
  ExpectEvents({
      {"a restart", "", kHourlyRuns + "72h10m restart; 4d wait", "3d1h45m heartbeat-stale"},
      {"a reload", "", kHourlyRuns + "72h10m reload; 4d wait", "3d1h45m heartbeat-stale"},
      {"a step of the clock", "", kHourlyRuns + "72h10m forward 5h; 4d wait",
       "3d1h45m heartbeat-stale"},
      {"an archiving", "", kHourlyRuns + "72h10m archive; 73h type=run-finished; 4d wait",
       "3d10m archived; 3d2h45m heartbeat-stale"},
      {"a pause, from its end", "", kHourlyRuns + "72h10m pause-agent; 80h resume; 4d wait",
       "3d10m paused; 3d8h resumed; 3d9h45m heartbeat-stale"},
      {"a snooze", "", kHourlyRuns + "73h type=run-finished snooze=5h; 4d wait",
       "3d7h45m heartbeat-stale"},
  });
}

// Each time, nothing is heard from 10:00 to 16:00 on the job's first day, when any other silence
// would pass for normal. It dies at 11:00 two days later.
TEST(Learned, SchedulesTakeNoLessonFromTimeThatWasExcused) {
  const std::string runs = "0s-10h/1h type=run-finished; 16h-83h/1h type=run-finished; 89h wait; ";
  const auto paged_at = [&](const std::string& meanwhile, const std::string& yaml = "") {
    Rig rig(yaml);
    Play(rig, runs + meanwhile);
    const std::string events = rig.Events();
    return events.substr(events.rfind("3d"));
  };
  const std::string soon = "3d12h45m heartbeat-stale";
  EXPECT_EQ(paged_at("610m kill; 950m boot"), soon);
  EXPECT_EQ(paged_at("610m pause-agent"), soon);
  EXPECT_EQ(paged_at("0s wait", "maintenance: [{match: a, cron: '30 10 5 1 *', duration: 5h}]"),
            soon);
  EXPECT_EQ(
      paged_at("0s-10h/5m @host; 955m-89h/5m @host", "agents: [{match: a, depends_on: host}]"),
      soon);
}

TEST(Learned, AFirstSilenceIsABreakUnlessEachDayOfItWasExcused) {
  const std::string weekly = "0s-7d/7d type=run-finished; 10d wait; ";
  ExpectEvents({
      {"a gap halfway", "", weekly + "84h kill; 5050m boot", "1d1h heartbeat-stale; 7d up"},
      {"gaps on the first two days", "", weekly + "24h kill; 1450m boot; 48h kill; 2890m boot",
       "1d1h10m heartbeat-stale; 7d up"},
      {"a daily job whose second run was lost", "",
       "0s-2d/2d type=run-finished; 1439m kill; 1441m boot; 4d wait",
       "1d1h1m heartbeat-stale; 2d up; 3d1h heartbeat-stale"},
      {"heartwatch was away all week", "", weekly + "1h kill; 10050m boot", "8d1h heartbeat-stale"},
  });
}

TEST(Learned, JobsAreNotExpectedInAWindow) {
  ExpectEvents({{"and are after it", "", kHourlyRuns + "4d wait", "3d7h15m heartbeat-stale"}},
               "maintenance: [{match: a, cron: '30 0 8 1 *', duration: 5h}]");
}

TEST(Learned, JobsMayRetryAKilledRun) {
  ExpectEvents({{"in the same slot", "",
                 kHourlyRuns + "73h type=run-started run_id=r; 73h5m type=run-started run_id=s; "
                               "73h6m type=run-finished run_id=s; 74h-76h/1h type=run-finished",
                 ""}});
}

TEST(Learned, JobsHaveTheirMissedRunsCountedAndExplained) {
  Rig rig(WithReceivers(""));
  Play(rig, kHourlyRuns + "76h type=run-finished; 77h wait");
  const std::vector<Attempt> told = rig.AttemptsAt("chat");
  ASSERT_EQ(told.size(), 2U);
  EXPECT_PRED2(Mentions, told[0].Text(), "missed the run expected at **2027-01-08 01:00 UTC**");
  EXPECT_PRED2(Mentions, told[0].Text(),
               "It is still new, and has run about every hour for 3 days.");
  EXPECT_PRED2(Mentions, told[1].Text(), "It missed **3 runs**.");
}

TEST(Drift, IsToldWithWhatWouldFit) {
  const auto page = [](const std::string& settings, const std::string& runs) {
    Rig rig(WithReceivers(settings));
    Play(rig, runs);
    const std::vector<Attempt> told = rig.AttemptsAt("chat");
    return told.empty() ? "nothing" : told.back().Text();
  };
  EXPECT_PRED2(
      Mentions, page("interval: 1d", kHourlyRuns + "73h type=run-finished exit_code=1"),
      "It is declared to run every 1d, and has run about every hour for 3 days. What would "
      "fit is `interval: 1h`.");
  EXPECT_PRED2(Mentions, page("cron: '@hourly'", "0s-2d/6h type=run-finished; 51h wait"),
               "and has run at about 00:00, 06:00, 12:00 and 18:00 every day for 2 days");
  EXPECT_FALSE(Mentions(page("cron: '@hourly'", kHourlyRuns + "76h wait"), "declared"));
}

TEST(Idle, AgentsArePagedAfterMaxIdle) {
  const std::string worker = "kind: scale-to-zero, max_idle: 1d";
  ExpectEvents({
      {"from its last report", worker, "0s; 5h type=stopped exit_code=0; 30h; 31h wait",
       "1d5h idle-too-long; 1d6h up"},
      {"one that wakes in time", worker, "0s-3d/23h", ""},
      {"a laptop", "kind: presence, max_idle: 2h", "0s type=run-finished; 1h restart; 3h wait",
       "2h idle-too-long"},
      {"work in hand is a death", worker, "0s busy=true; 2d wait", "10m heartbeat-stale"},
      {"it is paged before it is archived", worker + ", archive_after: 1h", "0s; 1d1m wait",
       "1d idle-too-long"},
      {"an always-on agent has its threshold", "max_idle: 1m", "0s; 20m wait",
       "10m heartbeat-stale"},
  });
}

// As after an upgrade, whose records have no rhythm.
TEST(Learned, SchedulesStartFromTheStoredRuns) {
  Rig rig("");
  Play(rig, "0s-3d/1h type=run-started; 20m-72h20m/1h type=run-finished");
  Changes changes = rig.core().TakeChanges(rig.now());
  Agent agent = rig.core().fleet().Get("a");
  const std::string learned = Encode(agent);
  agent.work.Edit().rhythm = {};
  agent.work.Edit().lengths = {};
  changes.agents = {{0, agent}};
  Must(rig.store().Write(changes));
  Must(rig.store().FoldAll());
  rig.Kill();
  rig.Boot();
  EXPECT_EQ(Encode(rig.core().fleet().Get("a")), learned);
  EXPECT_EQ(rig.core().fleet().Get("a").MaxRuntime(), 45min);
}

TEST(LearnedSchedule, IsNotMentionedForARunThatFailed) {
  Rig rig(WithReceivers("escalation: chat"));
  Play(rig, "0s type=run-finished exit_code=3; 1m wait");
  EXPECT_FALSE(Mentions(rig.AttemptsAt("chat").at(0).Text(), "still new"));
}

}  // namespace
}  // namespace heartwatch
