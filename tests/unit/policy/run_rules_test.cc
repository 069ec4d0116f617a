#include "evaluator/policy/run_rules.h"

#include <gtest/gtest.h>

#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

const std::string kRate = "max_failure_rate: {percent: 50, window: 1h}";
const std::string kFiveAnHour = "max_runs: {count: 5, per: 1h}";

TEST(RunRules, ARetryWindowWaitsForAGoodRun) {
  const std::string window = "retry_window: 30m";
  ExpectEvents({
      {"one comes", window, "0s type=run-finished exit_code=1; 29m59s type=run-finished; 2h wait",
       ""},
      {"none does", window, "0s type=run-finished exit_code=1; 1h type=run-finished",
       "30m failed; 1h up"},
      {"more failures do not renew it", window, "0s-1h/20m type=run-finished exit_code=1",
       "30m failed"},
      {"each spell has its own", window,
       "0s-1h/1h type=run-finished exit_code=1; 5m type=run-finished; 2h wait", "1h30m failed"},
      {"the count must be exceeded too", window + ", max_failed_runs: 1",
       "0s-1h/1h type=run-finished exit_code=1", "1h failed"},
      {"the retry may have come in a gap", window,
       "0s type=run-finished exit_code=1; 10m kill; 40m boot; 2h wait", "1h10m failed"},
      {"a gap ends no incident", window, "0s type=run-finished exit_code=1; 40m kill; 50m boot",
       "30m failed"},
  });
}

TEST(RunRules, DecideWhetherARunWasGood) {
  const std::string codes = "ok_exit_codes: [0, 24]";
  const std::string least = "min_runtime: 10m";
  ExpectEvents({
      {"a listed code", codes, "0s type=run-finished exit_code=24", ""},
      {"another", codes, "0s type=run-finished exit_code=23", "0s failed"},
      {"0 need not be listed", "ok_exit_codes: 1", "0s type=run-finished exit_code=0", "0s failed"},
      {"no code", "ok_exit_codes: 1", "0s type=run-finished", ""},
      {"long enough", least, "0s type=run-started; 10m type=run-finished", ""},
      {"too short", least, "0s type=run-started; 9m59s type=run-finished", "9m59s failed"},
      {"not timed", least, "0s type=run-finished", ""},
      {"its start waited out a gap", least,
       "0s kill; 2m boot; 2m type=run-started; 10m type=run-finished", ""},
      {"a value is missing", "expect_values: {rows: {}}", "0s type=run-finished", "0s failed"},
  });
}

TEST(RunRules, ValuesMustLieWithinTheirBounds) {
  Settings settings;
  settings.expect_values = {{"rows", {1, 10.5}}};
  const std::pair<double, std::string> rows[] = {
      {0, "rows was 0, and expect_values asks for at least 1"},
      {1, ""},
      {10.5, ""},
      {11, "rows was 11, and expect_values asks for at most 10.5"}};
  for (const auto& [value, broken] : rows) {
    Heartbeat finish;
    finish.values = {{"rows", value}, {"other", -1}};
    const RunVerdict verdict = JudgeRun(settings, finish, std::nullopt);
    EXPECT_EQ(verdict.broken_rule, broken);
    EXPECT_EQ(verdict.good, broken.empty());
  }
}

TEST(RunRules, AFailureRateIsOneIncident) {
  ExpectEvents({
      {"half may fail", kRate,
       "0s-2h/2m type=run-finished; 1m-50m/2m type=run-finished exit_code=1", ""},
      {"good runs in between do not end it", kRate,
       "0s-2h/3m type=run-finished exit_code=1; 1m-2h/3m type=run-finished exit_code=1;"
       "2m-2h/3m type=run-finished",
       "0s failure-rate"},
      {"enough of them do", kRate,
       "0s-1m/1m type=run-finished exit_code=1; 2m-5m/1m type=run-finished",
       "0s failure-rate; 4m up"},
      {"or time, after a good one", kRate,
       "0s-1m/1m type=run-finished exit_code=1; 2m type=run-finished; 2h wait",
       "0s failure-rate; 1h1m up"},
      {"but not time alone", kRate, "0s type=run-finished exit_code=1; 5h wait", "0s failure-rate"},
      {"old successes do not count", kRate,
       "0s-9m/1m type=run-finished; 2h type=run-finished exit_code=1", "2h failure-rate"},
      {"a limit in a row still holds", kRate + ", max_failed_runs: 1",
       "0s-9m/1m type=run-finished; 10m-11m/1m type=run-finished exit_code=1", "11m failed"},
      {"and so does a retry window", kRate + ", retry_window: 5m",
       "0s type=run-finished exit_code=1; 1m type=run-finished; 2h wait", ""},
  });
}

TEST(RunRules, TooManyRunsAreOneIncident) {
  ExpectEvents({
      {"at the limit", kFiveAnHour, "0s-3h/12m type=run-finished", ""},
      {"every minute", kFiveAnHour + ", cron: '0 * * * *'",
       "0s-59m/1m type=run-started; 6s-59m6s/1m type=run-finished", "5m too-many-runs"},
      {"until it calms down", kFiveAnHour, "0s-6m/1m type=run-finished; 2h wait",
       "5m too-many-runs; 1h2m up"},
      {"a retry is no run", kFiveAnHour, "0s-9s/1s type=run-finished run_id=r", ""},
      {"a gap is no calm", kFiveAnHour, "0s-5h/1m type=run-finished; 10m30s kill; 3h30s boot",
       "5m too-many-runs"},
      {"a failure is worse", kFiveAnHour,
       "0s-5m/1m type=run-finished; 6m type=run-finished exit_code=1",
       "5m too-many-runs; 6m worse failed"},
  });
}

TEST(RunRules, KeepABoundedCount) {
  Rig rig("defaults: {" + kFiveAnHour + "}");
  Play(rig, "0s-90m/10s type=run-finished");
  EXPECT_LE(rig.core().fleet().Get("a").work->recent_starts.size(), 101U);
}

TEST(RunRules, AreNamedInThePageWithTheirNumbers) {
  const Story stories[] = {
      {"", "retry_window: 30m", "0s type=run-finished exit_code=1; 1h wait",
       "No good run followed within retry_window, which is 30m"},
      {"", "ok_exit_codes: [0, 24]", "0s type=run-finished exit_code=23",
       "ok_exit_codes allows only 0, 24"},
      {"", "min_runtime: 10m", "0s type=run-started; 3s type=run-finished",
       "it took 3s, and min_runtime is 10m"},
      {"", "expect_values: {rows: {min: 1}}", "0s type=run-finished",
       "it reported no rows, which expect_values asks for"},
      {"", kRate, "0s type=run-finished; 1m-2m/1m type=run-finished exit_code=1",
       "2 of 3 within 1h, and max_failure_rate is 50%"},
      {"", kFiveAnHour, "0s-5m/1m type=run-finished", "6 times within 1h, and max_runs is 5"},
  };
  for (const Story& story : stories) {
    Rig rig(WithReceivers("escalation: chat, " + story.settings));
    Play(rig, story.script);
    EXPECT_PRED2(Mentions, Replace(rig.attempts().at(0).Text(), "`", ""), story.want);
  }
}

}  // namespace
}  // namespace heartwatch
