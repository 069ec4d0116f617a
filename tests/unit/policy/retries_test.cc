#include <fmt/core.h>
#include <gtest/gtest.h>

#include "evaluator/policy/absorb.h"
#include "evaluator/policy/missed.h"
#include "evaluator/policy/repeats.h"
#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

const std::string kAtTwo = "cron: '0 2 * * *', grace: 30m, max_runtime: 30m";

TEST(Retries, AStoredDigestIsTheSameInEveryBuildAndThatOfAnEarlierReleaseStillCounts) {
  Agent agent;
  agent.settings = std::make_shared<const Settings>();
  Heartbeat beat;
  beat.type = BeatType::kRunFinished;
  beat.run_id = "r";
  const Clock clock({}, std::nullopt, kMidnight);
  Finish& finish = RememberFinish(agent, beat, {}, kMidnight);
  EXPECT_EQ(finish.digest, 625164243);

  finish.digest = static_cast<int64_t>(std::hash<std::string>()("0 false {}"));
  EXPECT_TRUE(RepeatsFinishedRun(agent, beat, clock, {}, kMidnight + 1s));
  beat.exit_code = 1;
  EXPECT_FALSE(RepeatsFinishedRun(agent, beat, clock, {}, kMidnight + 1s));
}

TEST(Retries, AnIdMarksARepeatOnlyForAWhile) {
  ExpectEvents({
      {"tonight's failure", "",
       "0s type=run-finished run_id=r; 1d type=run-finished run_id=r exit_code=1", "1d failed"},
      {"tonight's hang", "",
       "0s type=run-finished run_id=r; 1d type=run-started run_id=r; 26h wait", "1d1h run-overdue"},
      {"another result is no repeat", "",
       "0s-2s/2s type=run-finished run_id=r; 1s type=run-finished run_id=r exit_code=1",
       "1s failed; 2s up"},
      {"nor is a frequent job's next run", "cron: '*/5 * * * *', max_failed_runs: 2",
       "0s-10m/5m type=run-finished run_id=r exit_code=1", "10m failed"},
      {"a retry may wait out a gap", "max_failed_runs: 1",
       "0s-30m/30m type=run-finished run_id=r exit_code=1; 1s kill; 29m boot", ""},
      {"a new run is timed from its own start", "min_runtime: 1m",
       "0s-1d/1d type=run-started run_id=r; 1d1s type=run-finished run_id=r; 25h type=run-finished",
       "1h run-overdue; 1d1h up"},
  });
}

TEST(Retries, AHeartbeatThatEndsANamedRunCountsOnce) {
  const std::string patient = "interval: 1d, max_failed_runs: 2";
  ExpectEvents({
      {"sent again", patient, "0s-20s/5s run_id=x exit_code=3", ""},
      {"other runs", patient,
       "0s run_id=x exit_code=3; 5s run_id=y exit_code=3; 9s run_id=z exit_code=3", "9s failed"},
  });
}

TEST(Retries, AFinishThatWasAskedForAgainCountsOnce) {
  Rig rig("defaults: {max_failed_runs: 9}");
  const auto failures_after = [&](std::string_view fields, bool refused) {
    rig.Beat("a", fields);
    if (refused) rig.core().ExpectAgain("a");
    return rig.core().fleet().Get("a").work->FailedInARow();
  };
  const std::string failure = "type=run-finished exit_code=1";
  EXPECT_EQ(failures_after(failure, true), 1);
  EXPECT_EQ(failures_after(failure, true), 1);
  EXPECT_EQ(failures_after(failure, false), 1);
  EXPECT_EQ(failures_after(failure, true), 2) << "the last was answered";
  EXPECT_EQ(failures_after(failure + " output=other", true), 3) << "it differs";
  rig.RunTo(10min);
  EXPECT_EQ(failures_after(failure + " output=other", false), 4) << "nobody tries for so long";
}

TEST(Retries, AGoodAttemptClosesEarlierOnesOfItsSlot) {
  ExpectEvents({
      {"killed, then retried", kAtTwo,
       "2h type=run-started run_id=r; 2h5m type=run-started run_id=s;"
       "2h15m type=run-finished run_id=s; 3d wait",
       "1d2h30m heartbeat-stale"},
      {"one began early", kAtTwo,
       "1h59m30s type=run-started run_id=r; 2h5m type=run-finished run_id=s; 1d wait", ""},
      {"a failed attempt does not", kAtTwo + ", max_failed_runs: 1",
       "2h type=run-started run_id=r; 2h5m type=run-finished run_id=s exit_code=1; 3h wait",
       "2h30m run-overdue"},
      {"nor an earlier one", kAtTwo,
       "2h type=run-started run_id=r; 2h5m type=run-started run_id=s;"
       "2h15m type=run-finished run_id=r; 3h wait",
       "2h35m run-overdue"},
      {"nor one of another slot", "cron: '*/10 * * * *', grace: 30m, max_runtime: 30m",
       "0s type=run-started run_id=r; 11m type=run-finished run_id=s; 40m wait", "30m run-overdue"},
  });
}

TEST(Retries, AStartMayComeAfterItsOwnFinish) {
  ExpectEvents({
      {"just after", kAtTwo, "2h type=run-finished; 2h5s type=run-started; 1d wait", ""},
      {"across a restart", kAtTwo,
       "2h type=run-finished; 2h type=run-started; 2h1m restart; 1d wait", ""},
      {"later, it is a new run", kAtTwo, "2h type=run-finished; 2h6s type=run-started; 1d wait",
       "2h30m6s run-overdue"},
      {"as it is if that finish had its start", kAtTwo,
       "2h type=run-started; 2h1m type=run-finished; 2h1m type=run-started; 1d wait",
       "2h31m run-overdue"},
      {"it hides no later run", kAtTwo,
       "2h type=run-finished; 2h-2h1m/1m type=run-started; 1d wait", "2h31m run-overdue"},
  });
}

TEST(Recovery, TakesAGoodRun) {
  const std::string tolerant = kAtTwo + ", max_failed_runs: 6";
  ExpectEvents({
      {"from a finish that said failed", "",
       "0s type=run-finished status=failed; 1h type=run-finished", "0s failed; 1h up"},
      {"or degraded", "", "0s type=run-finished status=degraded; 1m type=run-finished; 1h wait",
       ""},
      {"a service speaks for itself", "", "0s status=failed; 1m type=run-finished", "0s failed"},
      {"from an overdue run", tolerant,
       "2h-50h/1d type=run-started; 3h-27h/1d type=run-finished exit_code=143;"
       "50h1m type=run-finished",
       "2h30m run-overdue; 2d2h1m up"},
      {"from a missed one", tolerant,
       "2h type=run-finished; 27h type=run-finished exit_code=1; 28h type=run-finished",
       "1d2h30m heartbeat-stale; 1d4h up"},
  });
}

TEST(LateRun, HoldsLaterStepsWhileItIsWithinItsRuntime) {
  const std::string late = "interval: 1d, grace: 30m, max_runtime: 5h, escalation: ";
  ExpectMessages({
      {"it ends well", late + "ladder", "0s; 24h40m type=run-started; 29h type=run-finished",
       "1d30m chat down; 1d5h chat recovered"},
      {"it hangs", late + "ladder", "0s; 24h40m type=run-started; 30h wait",
       "1d30m chat down; 1d5h40m oncall escalation loud"},
      {"it fails", late + "ladder",
       "0s; 24h40m type=run-started; 27h type=run-finished exit_code=1",
       "1d30m chat down; 1d3h oncall escalation loud"},
      {"the first page is not held", late + "[{after: 20m, notify: chat}]",
       "0s; 24h40m type=run-started; 26h wait", "1d50m chat down"},
  });
}

TEST(Maintenance, ExcusesTheSlotsInsideIt) {
  ExpectEvents(
      {
          {"the day off", kAtTwo, "2h type=run-finished; 3d wait", "2d2h30m heartbeat-stale"},
          {"from its opening until just before its end", "cron: '0 */6 * * *'",
           "18h type=run-finished; 3d wait", "2d1h heartbeat-stale"},
          {"not a slot before it", "cron: '50 23 * * *'", "0s type=run-finished; 2d wait",
           "1d50m heartbeat-stale"},
      },
      "maintenance: [{match: a, cron: '0 0 6 1 *', duration: 24h}]");
}

// An hourly job, and its runs as "outcome slot".
class EndedRuns : public testing::Test {
 protected:
  EndedRuns() {
    Settings settings;
    settings.schedule = Must(Schedule::FromCron("0 * * * *"));
    settings.grace = 10min;
    agent_.settings = std::make_shared<const Settings>(settings);
  }

  void Hear(Duration at, BeatType type, std::string id, int64_t exit_code = 0) {
    Heartbeat beat;
    beat.type = type;
    beat.run_id = std::move(id);
    beat.exit_code = exit_code;
    Absorb(agent_, beat, Clock(), Gaps(), kMidnight + at, ended_);
  }

  std::string MissUntil(Duration at) {
    agent_.holding.Set(Reason::kHeartbeatStale, true);
    MissRuns(agent_, Clock(), kMidnight + at, ended_);
    std::vector<std::string> rows;
    for (const EndedRun& run : std::exchange(ended_, {})) {
      rows.push_back(fmt::format("{} {}", Name(run.outcome),
                                 FormatDuration(run.slot.value_or(Time()) - kMidnight)));
    }
    return Join(rows, "; ");
  }

 private:
  Agent agent_;
  std::vector<EndedRun> ended_;
};

TEST_F(EndedRuns, EachComesOutOnceWithItsSlot) {
  Hear(0s, BeatType::kRunFinished, "failing", 1);
  Hear(1h, BeatType::kRunStarted, "killed");
  Hear(65min, BeatType::kRunFinished, "retry");
  Hear(66min, BeatType::kRunFinished, "retry");
  Hear(2h, BeatType::kRunStarted, "hung");
  EXPECT_EQ(MissUntil(4h + 9min), "failed 0s; lost 1h; succeeded 1h; missed 3h");
  EXPECT_EQ(MissUntil(4h + 10min), "missed 4h");
  EXPECT_EQ(Split(MissUntil(1000h), ';').size(), 100U);
  EXPECT_EQ(MissUntil(1000h + 10min), "missed 41d16h");
}

}  // namespace
}  // namespace heartwatch
