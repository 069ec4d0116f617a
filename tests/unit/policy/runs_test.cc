#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

const std::string kTenMinuteJob = "interval: 1d, max_runtime: 10m";

TEST(Runs, MayTakeTwiceTheLongestRecentGoodOne) {
  const std::string job = "interval: 40d, grace: 7m";
  ExpectEvents({
      {"an hour, until one has succeeded", job, "0s type=run-started; 2h wait", "1h run-overdue"},
      {"or a longer grace", "interval: 1d, grace: 2h", "0s type=run-started; 3h wait",
       "2h run-overdue"},
      {"twice the longest", job,
       "0s-2h/1h type=run-started; 20m type=run-finished; 65m type=run-finished; 1h30m restart; 4h "
       "wait",
       "2h40m run-overdue"},
      {"never before its grace", job, "0s-1h/1h type=run-started; 1m type=run-finished; 2h wait",
       "1h7m run-overdue"},
      {"a failed run says nothing", job + ", max_failed_runs: 1",
       "0s-1h/1h type=run-started; 50m type=run-finished exit_code=1; 3h wait", "2h run-overdue"},
      {"a limit that is given wins", job + ", max_runtime: 25m",
       "0s-1h/1h type=run-started; 20m type=run-finished; 2h wait", "1h25m run-overdue"},
  });
}

TEST(RunLengths, ForgetALongRunAfterTwoTerms) {
  RunLengths lengths;
  lengths.AddGoodRun(5h, kMidnight);
  for (int day = 1; day <= 64; ++day) {
    EXPECT_EQ(lengths.Limit(1min), 10h) << day;
    lengths.AddGoodRun(10min, kMidnight + day * 24h);
  }
  EXPECT_EQ(lengths.Limit(1min), 20min);
}

TEST(Runs, AreOverdueAfterMaxRuntimeWithoutWord) {
  const std::string& job = kTenMinuteJob;
  ExpectEvents({
      {"just in time", job, "0s type=run-started; 9m59s999ms type=run-finished; 1h wait", ""},
      {"overdue", job, "0s type=run-started; 1h type=run-finished", "10m run-overdue; 1h up"},
      {"for every kind", job + ", kind: presence", "0s type=run-started; 1h wait",
       "10m run-overdue"},
      {"its id renews it", job, "0s type=run-started run_id=r; 9m run_id=r; 1h wait",
       "19m run-overdue"},
      {"other heartbeats do not", job, "0s type=run-started run_id=r; 8m; 9m run_id=s; 1h wait",
       "10m run-overdue"},
      {"nor does a second start", job, "0s-9m/9m type=run-started; 1h wait", "10m run-overdue"},
      {"nor a retried one", job, "0s-9m/9m type=run-started run_id=r; 1h wait", "10m run-overdue"},
      {"a heartbeat does not end it", job, "0s type=run-started run_id=r; 11m run_id=r",
       "10m run-overdue"},
      {"any finish does", job,
       "0s type=run-started run_id=r; 20m type=run-finished run_id=s; 1h wait",
       "10m run-overdue; 20m up"},
      {"but not a retried one", job,
       "5m-11m/6m type=run-finished run_id=s; 0s type=run-started run_id=r", "10m run-overdue"},
      {"overlapping runs are timed apart", job,
       "0s type=run-started run_id=r; 1m type=run-started run_id=s;"
       "2m type=run-finished run_id=r; 1h wait",
       "11m run-overdue"},
      {"a late retry never reopens one", job,
       "0s-2m/2m type=run-started run_id=r; 1m type=run-finished run_id=r; 1h wait", ""},
      {"nor does a start that was overtaken", job,
       "0s type=run-finished run_id=r; 1s type=run-started run_id=r; 1h wait", ""},
  });
}

TEST(Runs, HoldOffStalenessButDoNotCureIt) {
  const std::string slow = "threshold: 10m, max_runtime: 1h";
  ExpectEvents({
      {"within its runtime", slow, "0s; 9m type=run-started; 68m59s999ms wait", ""},
      {"past it", slow, "0s; 9m type=run-started; 2h wait", "1h9m run-overdue"},
      {"already stale", slow, "0s; 11m type=run-started; 30m type=run-finished",
       "10m heartbeat-stale; 30m up"},
      {"a new job has a day, and an hour's grace", "", "0s type=run-finished; 26h wait",
       "1d1h heartbeat-stale"},
      {"unless it is given a schedule", "interval: 30m", "0s type=run-finished; 2h wait",
       "1h heartbeat-stale"},
  });
}

TEST(Runs, FailWhenTooManyInARowDo) {
  const std::string two = "max_failed_runs: 2";
  ExpectEvents({
      {"exit code 0", "", "0s type=run-finished exit_code=0", ""},
      {"any other", "", "0s type=run-finished exit_code=-9", "0s failed"},
      {"at the limit", two, "0s-1m/1m type=run-finished exit_code=1", ""},
      {"over it", two, "0s-2m/1m type=run-finished exit_code=1", "2m failed"},
      {"a success resets the count", two,
       "0s-3m/1m type=run-finished exit_code=1; 90s type=run-finished", ""},
      {"a retry counts once", two, "0s-5m/1m type=run-finished exit_code=1 run_id=r", ""},
      {"also by its timestamp", two, "0s-5m/1m type=run-finished exit_code=1 timestamp=100", ""},
      {"only a good run clears it", "",
       "0s type=run-finished exit_code=1; 1m; 2m type=run-started; 3m type=run-finished",
       "0s failed; 3m up"},
      {"an old success, retried, does not", "",
       "0s-2m/2m type=run-finished run_id=r; 1m type=run-finished run_id=s exit_code=1",
       "1m failed"},
  });
}

TEST(Runs, AreTimedFromTheirOwnStart) {
  Rig rig("");
  Play(rig,
       "0s type=run-started run_id=r; 1m type=run-started run_id=s; 2m run_id=s;"
       "4m type=run-finished run_id=s");
  EXPECT_EQ(rig.core().fleet().Find("a")->work->run_duration, 3min);
}

TEST(Runs, OnlyTheOldest32StayOpen) {
  Rig rig("");
  for (int run = 1; run <= 33; ++run) rig.Beat("a", fmt::format("type=run-started run_id={}", run));
  const auto& runs = rig.core().fleet().Find("a")->work->runs;
  ASSERT_EQ(runs.size(), 32U);
  EXPECT_EQ(runs.front().id, "1");
  EXPECT_EQ(runs.back().id, "32");
}

TEST(Runs, ALogPingSetsTheOutputAndNothingElse) {
  Rig rig("defaults: {include_output: true}");
  Play(rig, "0s type=run-finished exit_code=1; 1m wait");
  Heartbeat log;
  log.agent_id = "a";
  log.type = BeatType::kLog;
  log.output = "halfway";
  const Core::Receipt receipt = Must(rig.core().Report(log, rig.now()));
  const Agent& agent = *rig.core().fleet().Find("a");
  EXPECT_FALSE(receipt.created);
  EXPECT_EQ(agent.work->output, "halfway");
  EXPECT_EQ(agent.heard_at, kMidnight);
  EXPECT_EQ(rig.Events(), "0s failed");
}

}  // namespace
}  // namespace heartwatch
