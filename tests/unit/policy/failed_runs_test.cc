#include <gtest/gtest.h>

#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

const std::string kNightly = "cron: '0 0 * * *'";

TEST(FailedRuns, AreKeptForEachInstance) {
  const std::string both = "0s type=run-started instance=db1; 0s type=run-started instance=db2;";
  const std::string failed =
      both + "1m type=run-finished instance=db2 exit_code=1; 2m type=run-finished instance=db1;";
  const struct {
    const char* why;
    std::string script;
    const char* want;
  } rows[] = {
      {"another host's success", failed + "1h wait", "1m failed"},
      {"nor the next night's", failed + "1d type=run-finished instance=db1", "1m failed"},
      {"across a restart", failed + "3m restart; 4m type=run-finished instance=db1", "1m failed"},
      {"its own", failed + "3m type=run-finished instance=db2", "1m failed; 3m up"},
      {"a retry under a new name",
       failed + "3m type=run-started instance=pod; 4m type=run-finished instance=pod",
       "1m failed; 4m up"},
      {"a run with no name", failed + "3m type=run-finished", "1m failed; 3m up"},
      {"one retry for each failure",
       both + "1m type=run-finished instance=db1 exit_code=1; 1m type=run-finished instance=db2 "
              "exit_code=1;"
              "2m type=run-finished instance=x; 3m type=run-finished instance=y",
       "1m failed; 3m up"},
      {"a hang beside a success",
       "0s type=run-finished instance=db1; 1d type=run-started instance=db2; 1d1s type=run-started "
       "instance=db1;"
       "1d1m type=run-finished instance=db1; 1d2h type=run-finished instance=db1",
       "1d1h run-overdue"},
  };
  for (const auto& row : rows) ExpectEvents({{row.why, kNightly, row.script, row.want}});
}

TEST(FailedRuns, AddUpOverRetriesUnderNewNames) {
  ExpectEvents(
      {{"the third", kNightly + ", max_failed_runs: 2",
        "0s type=run-finished instance=x exit_code=1; 1m type=run-finished instance=y exit_code=1;"
        "2m type=run-finished instance=z exit_code=1; 3m type=run-finished instance=w",
        "2m failed; 3m up"}});
}

TEST(FailedRuns, ForgetTheNamesOfOldPods) {
  Rig rig("defaults: {cron: '*/5 * * * *', grace: 1m, max_runtime: 1m}");
  for (int run = 0; run < 100; ++run) {
    rig.RunTo(run * 5min);
    rig.Beat("a", "type=run-finished instance=pod" + std::to_string(run));
  }
  EXPECT_LE(rig.core().fleet().Get("a").work->runners.size(), 5U);
}

TEST(Report, ThatSaysItFailedIsNeverASuccess) {
  const std::string worker = "kind: scale-to-zero";
  ExpectEvents({
      {"an exit code alone", "", "0s exit_code=1; 1h wait", "0s failed"},
      {"is no recovery", "", "0s status=failed; 1m exit_code=1", "0s failed"},
      {"a good one is", "", "0s exit_code=1; 1m exit_code=0", "0s failed; 1m up"},
      {"and so is a plain heartbeat", "", "0s exit_code=1; 1m", "0s failed; 1m up"},
      {"but not another host's", "",
       "0s instance=db1; 0s instance=db2 exit_code=1; 1m instance=db1", "0s failed"},
      {"nor after a finish", "", "0s type=run-finished exit_code=1; 1m", "0s failed"},
      {"an excused code", "ok_exit_codes: [0, 24]", "0s exit_code=24", ""},
      {"zero makes no job of a service", "", "0s exit_code=0; 1h wait", "10m heartbeat-stale"},
      {"other monitors' words end a run", "", "0s status=in_progress; 1m status=ok; 2h wait", ""},
      {"or fail it", "", "0s status=in_progress; 1m status=error; 2h wait", "1m failed"},
      {"a pod that stops as failed", "kind: ephemeral",
       "0s; 1m type=stopped status=failed; 2d wait", "1m failed; 1d1m archived"},
      {"one that stops after a failed run", "kind: ephemeral, retry_window: 5m",
       "0s type=run-finished exit_code=1; 1s type=stopped; 1h wait", "5m failed"},
      {"a busy worker that crashes", worker, "0s busy=true; 1m type=stopped exit_code=137; 1d wait",
       "1m failed"},
      {"until it is woken", worker,
       "0s busy=true instance=x; 1m type=stopped exit_code=137 instance=x; 1h instance=y",
       "1m failed; 1h up"},
      {"one that is told to go", worker, "0s busy=true; 1m type=stopped exit_code=143; 1d wait",
       ""},
      {"one that held no work", worker,
       "0s busy=true instance=x; 0s instance=y; 1m type=stopped exit_code=137 instance=y", ""},
  });
}

TEST(FailureRate, IsNotMendedAtItsEdge) {
  ExpectEvents({{"two in three", "max_failure_rate: {percent: 50, window: 1h}",
                 "0s-2h/15m type=run-finished; 5m-2h/15m type=run-finished exit_code=1; 10m-2h/15m "
                 "type=run-finished exit_code=1",
                 "10m failure-rate"}});
}

}  // namespace
}  // namespace heartwatch
