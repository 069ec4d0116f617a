#include "evaluator/policy/verdict.h"

#include <gtest/gtest.h>

#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

TEST(Bucket, ChangesAtTheDueTimeAndAtTheDeadline) {
  const struct {
    std::string settings;
    Duration due;
    Duration deadline;
  } rows[] = {
      {"", 5min, 10min},
      {"kind: scale-to-zero", 5min, 10min},
      {"kind: presence", 5min, 10min},
      {"threshold: 1h", 30min, 1h},
      {"interval: 59m", 59min, 118min},
      {"interval: 61m", 61min, 121min},
      {"interval: 5m, grace: 1m", 5min, 6min},
      {"cron: '30 2 * * *'", 150min, 210min},
  };
  for (const auto& row : rows) {
    Rig rig("defaults: {" + row.settings + "}");
    rig.Beat("a");
    const auto at = [&](Duration age) {
      return Name(BucketOf(*rig.core().fleet().Find("a"), kMidnight + age));
    };
    EXPECT_EQ(at(row.due - 1ms), "ok") << row.settings;
    EXPECT_EQ(at(row.due), "degraded") << row.settings;
    EXPECT_EQ(at(row.deadline - 1ms), "degraded") << row.settings;
    EXPECT_EQ(at(row.deadline), "down") << row.settings;
  }
}

TEST(State, IsIdleOnlyForKindsThatMayBeAbsent) {
  const struct {
    std::string kind;
    const char* fields;
    Duration age;
    std::string_view want;
  } rows[] = {
      {"scale-to-zero", "", 10min - 1ms, "up"},
      {"scale-to-zero", "", 10min, "idle"},
      {"scale-to-zero", "type=stopped", 0s, "idle"},
      {"scale-to-zero", "busy=true", 10min, "down"},
      {"presence", "", 10min, "idle"},
      {"always-on", "type=stopped", 0s, "up"},
      {"always-on", "", 10min, "down"},
  };
  for (const auto& row : rows) {
    Rig rig("defaults: {kind: " + row.kind + "}");
    rig.Beat("a", row.fields);
    rig.RunTo(row.age);
    EXPECT_EQ(Name(StateOf(*rig.core().fleet().Find("a"), rig.now())), row.want)
        << row.kind << " " << row.fields;
  }
}

TEST(Stale, HoldsFromTheDeadlineUntilASignOfLife) {
  ExpectEvents({
      {"a moment early", "", "0s; 9m59s999ms wait", ""},
      {"at the deadline, once", "", "0s; 5h wait", "10m heartbeat-stale"},
      {"just in time", "", "0s; 9m59s999ms; 20m wait", "19m59s999ms heartbeat-stale"},
      {"recovers", "", "0s; 15m", "10m heartbeat-stale; 15m up"},
      {"no grace", "interval: 5m, grace: 0s", "0s; 1h wait", "5m heartbeat-stale"},
      {"a start is a sign of life", "", "0s; 5m type=started; 1h wait", "15m heartbeat-stale"},
      {"so is a finish", "", "0s; 5m type=run-finished; 1h wait", "15m heartbeat-stale"},
      {"stopping is not", "", "0s; 5m type=stopped; 1h wait", "10m heartbeat-stale"},
      {"nor does it recover", "", "0s; 15m type=stopped", "10m heartbeat-stale"},
  });
}

TEST(Stale, CountsForOtherKindsOnlyWhileBusy) {
  const std::string worker = "kind: scale-to-zero";
  ExpectEvents({
      {"scaled to zero", worker, "0s; 5h wait", ""},
      {"gone home", "kind: presence", "0s; 5h wait", ""},
      {"busy, a moment early", worker, "0s busy=true; 9m59s999ms wait", ""},
      {"busy", worker, "0s busy=true; 1h wait", "10m heartbeat-stale"},
      {"busy and present", "kind: presence", "0s busy=true; 1h wait", "10m heartbeat-stale"},
      {"busy no more", worker, "0s busy=true; 1m; 1h wait", ""},
      {"stopped after its work", worker, "0s busy=true; 1m type=stopped; 1h wait", ""},
      {"back, then idle", worker, "0s busy=true; 15m; 1h wait", "10m heartbeat-stale; 15m up"},
  });
}

TEST(Snooze, MovesTheDueTimeUntilTheNextHeartbeat) {
  ExpectEvents({
      {"a moment early", "", "0s snooze=1h; 1h4m59s999ms wait", ""},
      {"the grace follows it", "", "0s snooze=1h; 2h wait", "1h5m heartbeat-stale"},
      {"never brings it forward", "", "0s snooze=1m; 1h wait", "10m heartbeat-stale"},
      {"a heartbeat ends it", "", "0s snooze=1h; 5m; 2h wait", "15m heartbeat-stale"},
      {"with a stop", "", "0s; 1m type=stopped snooze=1h; 2h wait", "1h6m heartbeat-stale"},
      {"hides no failure", "", "0s snooze=1h status=failed", "0s failed"},
      {"survives a restart", "", "0s snooze=3h; 1m restart; 4h wait", "3h5m heartbeat-stale"},
      {"a job is next due at a slot", "cron: '0 * * * *', grace: 5m", "0s snooze=90m; 3h wait",
       "2h5m heartbeat-stale"},
  });
}

TEST(Failed, FollowsTheAgentsOwnVerdict) {
  ExpectEvents({
      {"at once", "", "0s; 1m status=failed; 2m status=failed; 3m", "1m failed; 3m up"},
      {"even when idle", "kind: scale-to-zero", "0s status=failed; 5h wait", "0s failed"},
      {"no other type clears it", "",
       "0s status=failed; 1m type=started; 2m type=run-started; 3m type=run-finished;"
       "4m type=stopped",
       "0s failed"},
      {"unless it has a status", "", "0s status=failed; 1m type=started status=healthy",
       "0s failed; 1m up"},
  });
}

TEST(ConsecutiveFailures, MustExceedTheLimit) {
  ExpectEvents({
      {"at the limit", "", "0s consecutive_failures=3", ""},
      {"over it", "", "0s consecutive_failures=4", "0s consecutive-failures"},
      {"a limit of none", "max_failures: 0", "0s consecutive_failures=0; 1m consecutive_failures=1",
       "1m consecutive-failures"},
      {"back at it", "", "0s consecutive_failures=4; 1m consecutive_failures=3",
       "0s consecutive-failures; 1m up"},
      {"a heartbeat with no count", "", "0s consecutive_failures=4; 1m",
       "0s consecutive-failures; 1m up"},
      {"a fresh process", "", "0s consecutive_failures=4; 1m type=started consecutive_failures=0",
       "0s consecutive-failures"},
  });
}

TEST(Degraded, PagesOnlyWithoutABreak) {
  const std::string worker = "kind: scale-to-zero";
  ExpectEvents({
      {"a moment early", "", "0s-14m/1m status=degraded; 14m59s999ms wait", ""},
      {"too long", "", "0s-14m/2m status=degraded; 16m", "15m degraded-too-long; 16m up"},
      {"a break starts it again", "", "0s-13m/1m status=degraded; 14m; 15m-30m/1m status=degraded",
       "30m degraded-too-long"},
      {"a boot is no break", "", "0s status=degraded; 8m-12m/4m type=started; 15m wait",
       "15m degraded-too-long"},
      {"idle first", worker, "0s status=degraded; 1h wait", ""},
      {"stopped first", worker, "0s-14m/1m status=degraded; 14m type=stopped; 20m wait", ""},
      {"idleness starts it again", worker, "0s status=degraded; 10m-25m/5m status=degraded",
       "25m degraded-too-long"},
      {"nearly idle", worker, "0s status=degraded; 9m59s999ms status=degraded; 16m status=degraded",
       "16m degraded-too-long"},
      {"not on the word of a report that is late", "", "0s-9m/1m status=degraded; 1h wait",
       "19m heartbeat-stale"},
      {"idleness ends it", worker, "0s-15m/5m status=degraded; 1h wait",
       "15m degraded-too-long; 25m up"},
  });
}

TEST(NoProgress, NeedsHeartbeatsWithAnUnchangedSuccess) {
  const std::string age = "max_success_age: 20m";
  ExpectEvents({
      {"off unless asked for", "", "0s-3h/5m last_success=100", ""},
      {"a moment early", age, "0s-15m/5m last_success=100; 19m59s999ms wait", ""},
      {"stuck, then moving", age, "0s-25m/5m last_success=100; 26m last_success=101",
       "20m no-progress; 26m up"},
      {"any change counts, whatever the agent's clock", age,
       "0s-10m/5m last_success=100; 15m-35m/5m last_success=50", "35m no-progress"},
      {"a good run is progress", age, "0s-40m/5m; 15m type=run-finished", "35m no-progress"},
      {"silence is not this reason", "max_success_age: 1m", "0s last_success=100; 1h wait",
       "10m heartbeat-stale"},
      {"idleness starts it again", age + ", kind: presence",
       "0s-5m/5m last_success=100; 1h-80m/5m last_success=100", "1h20m no-progress"},
  });
}

TEST(Reason, IsTheFirstThatHolds) {
  Rig rig("defaults: {max_success_age: 1m, max_degraded: 1m, max_runtime: 1h}");
  const auto after = [&](std::string_view script) {
    Play(rig, script);
    return Name(rig.core().fleet().Find("a")->holding.First().value());
  };
  EXPECT_EQ(after("0s; 1m"), "no-progress");
  EXPECT_EQ(after("2m status=degraded; 3m wait"), "degraded-too-long");
  EXPECT_EQ(after("4m status=degraded consecutive_failures=9"), "consecutive-failures");
  EXPECT_EQ(after("5m type=run-finished exit_code=1"), "failed");
  EXPECT_EQ(after("6m-8m/1m type=started"), "crashloop");
  EXPECT_EQ(after("18m wait"), "heartbeat-stale");
  EXPECT_EQ(after("19m type=run-started; 79m wait"), "run-overdue");
  EXPECT_EQ(rig.Events(),
            "1m no-progress; 4m worse consecutive-failures; 18m worse heartbeat-stale")
      << "one event for each rank";
}

TEST(Recovery, WaitsUntilNoReasonHolds) {
  ExpectEvents({
      {"back, but failing", "", "0s; 15m status=failed; 16m", "10m heartbeat-stale; 16m up"},
      {"another version is no reason", "expected_version: '2'", "0s-1h/5m version=1", ""},
  });
}

TEST(Slot, IsMetByAHeartbeatUpToEarlyBeforeIt) {
  const std::string hourly = "cron: '0 * * * *', grace: 5m";
  const std::string crowded = "cron: '*/10 * * * *', grace: 1m, early: 8m";
  ExpectEvents({
      {"a moment too early", hourly, "58m59s999ms; 3h wait", "1h5m heartbeat-stale"},
      {"early enough", hourly, "59m; 3h wait", "2h5m heartbeat-stale"},
      {"on the dot", hourly, "1h; 3h wait", "2h5m heartbeat-stale"},
      {"late, within the grace", hourly, "0s; 1h4m59s999ms; 3h wait", "2h5m heartbeat-stale"},
      {"none allowed", hourly + ", early: 0s", "59m59s999ms; 3h wait", "1h5m heartbeat-stale"},
      {"over half the gap", crowded, "4m59s999ms; 1h wait", "11m heartbeat-stale"},
      {"half the gap", crowded, "5m; 1h wait", "21m heartbeat-stale"},
      {"in its zone", "cron: '0 21 * * *', timezone: America/New_York", "0s; 4h wait",
       "3h heartbeat-stale"},
  });
}

TEST(Declared, IsTimedFromItsDeclaration) {
  ExpectEvents(
      {
          {"a moment early", "", "9m59s999ms wait", ""},
          {"never seen", "", "1h", "10m heartbeat-stale; 1h up"},
          {"a reload does not renew it", "", "9m reload; 1h wait", "10m heartbeat-stale"},
          {"may stay at zero", "kind: scale-to-zero", "5h wait", ""},
          {"a declaration meets no slot", "cron: '1 * * * *', grace: 1m", "1h wait",
           "2m heartbeat-stale"},
          {"is never archived", "archive_after: 1h", "5h wait", "10m heartbeat-stale"},
          {"a first run's start is no recovery", "", "15m type=run-started", "10m heartbeat-stale"},
      },
      "agents: [{id: a}]");
}

TEST(ArchiveAfter, RetiresOnlyWhatHasBeenReported) {
  const std::string hour = "archive_after: 1h";
  ExpectEvents({
      {"a moment early", hour, "0s; 59m59s999ms wait", "10m heartbeat-stale"},
      {"on time", hour, "0s; 2h wait", "10m heartbeat-stale; 1h10m archived"},
      {"idle", hour + ", kind: scale-to-zero", "0s; 2h wait", "1h archived"},
      {"not before its deadline", "archive_after: 1m", "0s; 1h wait",
       "10m heartbeat-stale; 11m archived"},
      {"comes back as new", hour, "0s; 2h; 130m wait",
       "10m heartbeat-stale; 1h10m archived; 2h10m heartbeat-stale"},
      {"not in mid-run", hour + ", kind: presence, max_runtime: 2h",
       "0s; 0s type=run-started; 3h wait", "2h run-overdue; 3h archived"},
      {"not for heartwatch's absence", hour + ", kind: presence", "0s; 1m kill; 2h boot; 4h wait",
       "3h archived"},
  });
}

}  // namespace
}  // namespace heartwatch
