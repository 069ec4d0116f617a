#include "evaluator/core/core.h"

#include <gtest/gtest.h>

#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

TEST(WallClock, AStepChangesNoAge) {
  ExpectEvents({
      {"back", "", "0s; 5m back 3h; 1h wait", "10m heartbeat-stale"},
      {"back while stopped", "", "0s; 5m kill; 5m back 3h; 5m boot; 1h wait",
       "15m heartbeat-stale"},
      {"back, with beats", "", "0s-1h/1m; 330s back 3h; 2h wait", "1h10m heartbeat-stale"},
      {"forward", "", "0s; 5m forward 3h; 1h wait", "10m heartbeat-stale"},
      {"across a restart", "", "0s; 1m forward 3h; 2m; 3m restart; 1h wait", "13m heartbeat-stale"},
      {"forward, with beats", "", "0s-1h/1m; 330s forward 3h", ""},
      {"there and back", "", "0s-1h/1m; 330s forward 3h; 630s back 3h; 2h wait",
       "1h10m heartbeat-stale"},
      {"a snooze", "", "0s snooze=1h; 5m back 3h; 2h wait", "1h5m heartbeat-stale"},
      {"a run", "max_runtime: 10m", "0s type=run-started; 5m back 3h; 1h wait", "10m run-overdue"},
      {"a crashloop", "threshold: 1d", "0s-2m/1m type=started; 90s back 3h; 1h wait",
       "2m crashloop; 32m up"},
      {"a degraded spell", "", "0s-20m/4m status=degraded; 5m back 3h", "15m degraded-too-long"},
      {"progress", "max_success_age: 15m", "0s-20m/4m; 5m back 3h", "15m no-progress"},
  });
}

TEST(WallClock, AStepMovesNoMessage) {
  const std::string ladder = "threshold: 1w, escalation: ladder";
  ExpectMessages({
      {"a step", ladder, "0s status=failed; 5m back 3h; 6m restart; 2h wait",
       "0s chat down; 1h oncall escalation loud"},
      {"a reminder", "threshold: 1w, escalation: [{notify: chat, repeat: 1h}]",
       "0s status=failed; 5m back 3h; 1h wait", "0s chat down; 1h chat reminder"},
      {"a silence", ladder, "0s silence 10m; 0s status=failed; 5m back 3h; 1h wait",
       "10m chat down"},
      {"a silence, forward", ladder, "0s silence 10m; 0s status=failed; 5m forward 1d; 1h wait",
       "10m chat down"},
      {"a retry", ladder,
       "0s answer chat retry 1m; 0s status=failed; 1s answer chat delivered; 2s back 3h; 9m wait",
       "1m chat down"},
  });
}

TEST(WallClock, OppositeStepsCancel) {
  const std::string yaml =
      WithReceivers("escalation: chat, cron: '30 2 * * tue,wed', grace: 10m",
                    "maintenance: [{match: b, cron: '0 3 * * tue', duration: 1h}]");
  for (const Duration error : {Duration(24h), Duration(-24h), Duration(5h), Duration(-5h)}) {
    for (const Duration wrong_for : {Duration(1s), Duration(20min)}) {
      Rig rig(yaml);
      Play(rig, "150m type=run-finished; 185m wait");
      rig.Beat("b", "status=failed snooze=7d");
      rig.StepClock(error);
      rig.RunTo(185min + wrong_for);
      rig.StepClock(-error);
      rig.RunTo(27h);
      EXPECT_EQ(rig.Messages(), "4h chat down; 1d2h40m chat down")
          << error.count() << " " << wrong_for.count();
    }
  }
}

TEST(WallClock, ARunIsDemandedOnlyOnceBothReadingsCallForIt) {
  const std::string nightly = "cron: '30 2 * * *', grace: 10m";
  ExpectEvents({
      {"back, past the run", nightly, "150m; 4h back 3h; 2d wait", "1d2h40m heartbeat-stale"},
      {"back a little", nightly, "150m; 4h back 30s; 2d wait", "1d2h40m30s heartbeat-stale"},
      {"forward", nightly, "150m; 4h forward 3h; 2d wait", "1d2h40m heartbeat-stale"},
      {"the next run follows the new reading", nightly, "150m; 4h forward 3h; 1410m; 3d wait",
       "1d23h40m heartbeat-stale"},
      {"a step is no recovery", nightly,
       "150m; 27h back 1m; 27h1m forward 22h; 28h restart; 30h wait", "1d2h40m heartbeat-stale"},
  });
}

TEST(WallClock, IsBelievedAfterTenSecondsAndTouchesNoRecord) {
  Rig rig("");
  Play(rig, "0s; 1s forward 1d; 10s wait");
  EXPECT_EQ(rig.core().clock().ToWall(rig.now()), kMidnight + 10s);
  const Batch stored = rig.core().LatestBatch();
  rig.RunTo(11s);
  EXPECT_EQ(rig.core().clock().ToWall(rig.now()), kMidnight + 24h + 11s);
  EXPECT_EQ(rig.core().LatestBatch(), stored);
}

TEST(Storing, OnlyARoutineHeartbeatMayBeAnsweredFirst) {
  const struct {
    const char* why;
    std::string settings;
    const char* before;
    const char* fields;
    bool may_wait;
  } rows[] = {
      {"routine", "", "0s; 1m wait", "", true},
      {"a new success is a time", "", "0s last_success=100; 1m wait", "last_success=200", true},
      {"unless it averts a page", "max_success_age: 5m", "0s; 1m wait", "last_success=200", false},
      {"a threshold of startup_grace", "threshold: 1h", "0s; 1m wait", "", true},
      {"a longer one", "threshold: 1h1ms", "0s; 1m wait", "", false},
      {"a cron job", "cron: '* * * * *', grace: 1m", "0s; 1m wait", "", false},
      {"the first", "", "1m wait", "", false},
      {"the first after a gap", "", "0s; 1m restart", "", false},
      {"the second after a gap", "", "0s; 1m restart; 2m; 3m wait", "", true},
      {"a recovery", "", "0s; 11m wait", "", false},
      {"still degraded", "", "0s status=degraded; 1m wait", "status=degraded", false},
      {"a new status", "", "0s; 1m wait", "status=degraded", false},
      {"a count", "", "0s; 1m wait", "consecutive_failures=1", false},
      {"a start", "", "0s; 1m wait", "type=started", false},
      {"a new boot id", "", "0s boot_id=x; 1m wait", "boot_id=y", false},
      {"the same one", "", "0s boot_id=x; 1m wait", "boot_id=x", true},
      {"a stop", "", "0s; 1m wait", "type=stopped", false},
      {"a run's start", "", "0s; 1m wait", "type=run-started", false},
      {"its renewal", "", "0s; 0s type=run-started run_id=r; 1m wait", "run_id=r", false},
      {"its finish", "", "0s; 0s type=run-started; 1m wait", "type=run-finished", false},
      {"becoming busy", "", "0s; 1m wait", "busy=true", false},
      {"a snooze", "", "0s; 1m wait", "snooze=10m", false},
      {"the end of one", "", "0s snooze=10m; 1m wait", "", false},
      {"a version", "", "0s; 1m wait", "version=2", false},
  };
  for (const auto& row : rows) {
    Rig rig("defaults: {" + row.settings + "}");
    Play(rig, row.before);
    const Batch stored = rig.core().LatestBatch();
    EXPECT_EQ(rig.Beat("a", row.fields).must_store <= stored, row.may_wait) << row.why;
  }
}

TEST(Storing, ARetryWaitsForTheSameBatchAsItsOriginal) {
  Rig rig("");
  const Batch original = rig.Beat("a", "boot_id=x").must_store;
  ASSERT_EQ(rig.core().TakeChanges(rig.now()).batch, original);
  EXPECT_EQ(rig.Beat("a", "boot_id=x").must_store, original);
}

TEST(Storing, LosingRoutineHeartbeatsChangesNoDecision) {
  for (const bool saved : {true, false}) {
    Rig rig("");
    Play(rig, "0s-1h/1m");
    if (saved) rig.Save();
    rig.Kill();
    Play(rig, "61m boot");
    EXPECT_EQ(rig.core().fleet().Find("a")->heard_at, kMidnight + (saved ? 1h : 0h));
    rig.RunTo(2h);
    EXPECT_EQ(rig.Events(), "1h11m heartbeat-stale");
  }
}

TEST(Storing, APageWaitsForItsEventToBeStoredButNotForLong) {
  Rig rig(WithReceivers("escalation: chat"));
  rig.StallStore();
  Play(rig, "0s status=failed; 2s wait");
  EXPECT_EQ(rig.Messages(), "1s chat down");
}

TEST(Reloading, AppliesNewSettingsToRunningTimers) {
  const std::pair<const char*, const char*> rows[] = {
      {"agents: [{id: a, threshold: 2m}]", "5m heartbeat-stale"},
      {"agents: [{id: a, threshold: 7m}]", "7m heartbeat-stale"},
      {"agents: [{id: a, threshold: 20m}]", "20m heartbeat-stale"},
      {"agents: [{id: a, kind: presence}]", ""},
      {"", "5m archived"},
  };
  for (const auto& [yaml, want] : rows) {
    Rig rig("agents: [{id: a}]");
    Play(rig, "0s; 5m wait");
    rig.Reload(yaml);
    rig.RunTo(1h);
    EXPECT_EQ(rig.Events(), want) << yaml;
  }
}

TEST(Fleet, RefusesNewAgentsPastMaxAgentsUntilOneIsArchived) {
  Rig rig("max_agents: 2\nagents: [{id: a}]");
  EXPECT_TRUE(rig.Beat("b").created);
  EXPECT_FALSE(rig.Beat("b").created);
  Heartbeat third;
  third.agent_id = "c";
  EXPECT_PRED2(Mentions, Cause(rig.core().Report(third, rig.now()).status()), "max_agents");
  EXPECT_TRUE(rig.Beat("heartwatch").created) << "its own beat always has room";

  EXPECT_TRUE(absl::IsFailedPrecondition(rig.core().Archive("a", rig.now())));
  EXPECT_TRUE(absl::IsNotFound(rig.core().Archive("c", rig.now())));
  Must(rig.core().Archive("b", rig.now()));
  EXPECT_TRUE(rig.Beat("c").created);
}

TEST(Fleet, AnArchivedAgentLeavesNothingToItsSuccessor) {
  Rig rig("");
  Play(rig, "0s status=failed boot_id=x; 1m archive");
  rig.Beat("b");
  Play(rig, "2m restart; 1h wait");
  EXPECT_EQ(rig.Events("a"), "0s failed; 1m archived");
  EXPECT_EQ(rig.Events("b"), "12m heartbeat-stale");
  EXPECT_EQ(rig.core().fleet().Find("b")->replicas->restarts_total, 0);
}

TEST(Fleet, APacketFileCountsFromWhenItWasWritten) {
  const std::pair<Duration, const char*> rows[] = {
      {-11min, "0s heartbeat-stale"}, {-4min, "6m heartbeat-stale"}, {1h, "10m heartbeat-stale"}};
  for (const auto& [written, want] : rows) {
    Rig rig("");
    Heartbeat packet;
    packet.agent_id = "a";
    packet.spooled_at = kMidnight + written;
    Must(rig.core().Report(packet, rig.now()).status());
    rig.RunTo(2h);
    EXPECT_EQ(rig.Events(), want);
  }
}

TEST(Fleet, TimersFireASliceAtATime) {
  Rig rig("");
  BeatPods(rig, 0, 4);
  rig.core().FireTimers(kMidnight + 10min, 3);
  EXPECT_EQ(rig.Count(EventType::kDown), 3U);
  EXPECT_EQ(rig.core().NextTimer(), kMidnight + 10min);
}

}  // namespace
}  // namespace heartwatch
