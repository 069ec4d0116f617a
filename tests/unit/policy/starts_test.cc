#include <fmt/core.h>
#include <gtest/gtest.h>

#include "evaluator/policy/processes.h"
#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

TEST(Starts, AreCountedOnceEach) {
  const struct {
    const char* why;
    const char* script;
    int64_t want;
  } rows[] = {
      {"a heartbeat is none", "0s; 1s", 0},
      {"nor is a run", "0s type=run-started; 1s type=run-finished", 0},
      {"with nothing to compare", "0s-1s/1s type=started", 2},
      {"the same boot id", "0s-1s/1s type=started boot_id=x", 1},
      {"the same timestamp", "0s-1s/1s type=started timestamp=100", 1},
      {"a shared id and one timestamp",
       "0s type=started boot_id=x; 1s type=started boot_id=x timestamp=100", 1},
      {"a shared timestamp and one id",
       "0s type=started timestamp=100; 1s type=started boot_id=x timestamp=100; 2s boot_id=x", 1},
      {"timestamps differ",
       "0s type=started boot_id=x timestamp=100; 1s type=started boot_id=x timestamp=101", 2},
      {"ids differ",
       "0s type=started boot_id=x timestamp=100; 1s type=started boot_id=y timestamp=100", 2},
      {"a new id on any heartbeat", "0s boot_id=x; 1s boot_id=y", 2},
      {"two replicas take turns", "0s-8s/2s boot_id=x; 1s-9s/2s boot_id=y", 2},
      {"heartbeats of one process",
       "0s type=started boot_id=x timestamp=100; 1s boot_id=x timestamp=101", 1},
      {"a heartbeat overtakes its start", "0s boot_id=x; 1s type=started boot_id=x", 1},
      {"a retry after a restart", "0s boot_id=x; 1s restart; 2s boot_id=x", 1},
  };
  for (const auto& row : rows) {
    Rig rig("");
    Play(rig, row.script);
    EXPECT_EQ(rig.core().fleet().Find("a")->replicas->restarts_total, row.want) << row.why;
  }
}

TEST(Starts, EveryProcessThatRunsIsKnownUpToTheLimit) {
  Rig rig("");
  const auto beat_all = [&](size_t processes) {
    for (size_t boot = 0; boot < processes; ++boot) rig.Beat("a", fmt::format("boot_id={}", boot));
  };
  for (const Duration at : {0min, 4min, 8min}) {
    rig.RunTo(at);
    beat_all(200);
  }
  const Agent& agent = rig.core().fleet().Get("a");
  EXPECT_EQ(agent.replicas->restarts_total, 200);
  EXPECT_EQ(rig.Events(), "");
  beat_all(kMaxProcesses + 5);
  EXPECT_EQ(agent.replicas->processes.size(), kMaxProcesses);
}

TEST(Starts, LeaveTheWindowButTheLastTenAreKept) {
  Rig rig("");
  Play(rig, "0s-20h/1h type=started");
  const Agent& agent = *rig.core().fleet().Find("a");
  EXPECT_EQ(RestartsInWindow(agent, rig.now() + 30min - 1ms), 1);
  EXPECT_EQ(RestartsInWindow(agent, rig.now() + 30min), 0);
  EXPECT_EQ(agent.replicas->processes.size(), 10U);
  EXPECT_EQ(agent.replicas->restarts_total, 21);
}

TEST(Crashloop, HoldsUntilAWholeWindowPassesWithNoStart) {
  const std::string patient = "threshold: 1d";
  ExpectEvents({
      {"one too few", patient, "0s-1s/1s type=started; 1h wait", ""},
      {"just within the window", patient, "0s-1s/1s type=started; 29m59s999ms type=started",
       "29m59s999ms crashloop"},
      {"just outside it", patient, "0s-1s/1s type=started; 30m type=started", ""},
      {"a moment before the end", patient, "0s-2m/1m type=started; 31m59s999ms", "2m crashloop"},
      {"ends by itself", patient, "0s-2m/1m type=started; 1h wait", "2m crashloop; 32m up"},
      {"a lone start prolongs it", patient, "0s-2m/1m type=started; 31m type=started; 2h wait",
       "2m crashloop; 1h1m up"},
      {"other limits", patient + ", crashloop_window: 1m, crashloop_min_restarts: 2",
       "0s-1m/1m type=started; 90s type=started; 1h wait", "1m30s crashloop; 2m30s up"},
      {"across a restart", patient, "0s-1m/1m type=started; 90s restart; 2m type=started",
       "2m crashloop"},
      {"stays down when it then dies", "", "0s-2m/1m type=started; 2h wait",
       "2m crashloop; 12m worse heartbeat-stale"},
  });
}

TEST(Crashloop, ACleanScaleDownIsNoRestart) {
  const std::string worker = "kind: scale-to-zero";
  const char* const clean = "0s-24m/6m type=started; 5m-23m/6m type=stopped";
  ExpectEvents({
      {"five minutes, then stopped", worker, clean, ""},
      {"also for presence", "kind: presence", clean, ""},
      {"never for always-on", "", clean, "12m crashloop"},
      {"a moment too short", worker, "0s-12m/6m type=started; 4m59s999ms-12m/6m type=stopped",
       "12m crashloop"},
      {"never said stopped", worker, "0s-12m/6m type=started", "12m crashloop"},
      {"a retried stop lengthens no life", worker,
       "0s-12m/6m type=started; 1m-7m/6m type=stopped; 5m-11m/6m type=stopped", "12m crashloop"},
      {"exit code 0, however short", worker,
       "0s-9m/1m type=started; 5s-10m/1m type=stopped exit_code=0", ""},
      {"another code", worker, "0s-2m/1m type=started; 5s-2m/1m type=stopped exit_code=1",
       "2m crashloop"},
      {"exit code 0 is no excuse for always-on", "",
       "0s-2m/1m type=started; 5s-2m/1m type=stopped exit_code=0", "2m crashloop"},
      {"processes that are first heard of as they leave", "",
       "0s type=stopped boot_id=a exit_code=0; 1s type=stopped boot_id=b exit_code=0; 2s "
       "type=stopped boot_id=c exit_code=0",
       ""},

      {"old clean exits excuse no loop", worker,
       "0s boot_id=a; 0s boot_id=b; 0s boot_id=c; 1m type=stopped boot_id=a exit_code=0; 1m "
       "type=stopped boot_id=b exit_code=0;"
       "1m type=stopped boot_id=c exit_code=0; 1h boot_id=d; 61m boot_id=e; 62m boot_id=f; 63m "
       "boot_id=g; 80m wait",
       "1h13m crashloop"},
      {"excuses one start only", worker, "0s type=started; 5m type=stopped; 6m-8m/1m type=started",
       "8m crashloop"},
  });
}

TEST(Crashloop, IsProcessesThatFollowOneAnother) {
  const std::string quick = "interval: 1m, grace: 1h";
  const std::string slow = "interval: 1h";
  ExpectEvents({
      {"side by side", quick, "0s-9m/50s boot_id=x; 1s-9m/50s boot_id=y; 2s-9m/50s boot_id=z", ""},
      {"each a little late", quick, "0s-9m/61s boot_id=x; 0s-9m/61s boot_id=y; 0s-9m/61s boot_id=z",
       ""},
      {"once the second has missed three heartbeats", quick,
       "0s boot_id=x; 10s boot_id=y; 20s-9m/30s boot_id=z", "3m10s crashloop"},
      {"counted from its last", quick, "0s boot_id=x; 10s-20s/10s boot_id=y; 20s-9m/30s boot_id=z",
       "3m20s crashloop"},
      {"at once, if it had missed them already", quick, "0s boot_id=x; 3m boot_id=y; 6m boot_id=z",
       "6m crashloop"},
      {"replicas that beat slowly", "",
       "0s-1h/9m boot_id=x; 2s-1h/9m boot_id=y; 4s-1h/9m boot_id=z", ""},
      {"and at once after starting", "",
       "0s type=started boot_id=x; 2s type=started boot_id=y; 4s type=started boot_id=z;"
       "0s-1h/330s boot_id=x; 2s-1h/330s boot_id=y; 4s-1h/330s boot_id=z",
       ""},
      {"a pace that is known needs no more than an interval", "",
       "0s-20m/30s boot_id=w; 21m boot_id=x; 22m boot_id=y; 23m-30m/30s boot_id=z",
       "26m crashloop"},
      {"at once after `stopped`", quick,
       "0s boot_id=x; 1s type=stopped boot_id=x; 2s boot_id=y; 3s type=stopped; 4s boot_id=z",
       "4s crashloop"},
      {"one boot id, started thrice", quick,
       "0s type=started boot_id=x timestamp=1; 1s type=started boot_id=x timestamp=2; 2s "
       "type=started boot_id=x timestamp=3",
       "2s crashloop"},
      {"beside others that are well", quick,
       "0s-9m/30s boot_id=p; 0s-9m/30s boot_id=q; 1m boot_id=x; 70s boot_id=y; 80s-9m/30s "
       "boot_id=z",
       "3m crashloop"},
      {"proven only after the window", slow, "0s boot_id=x; 1m boot_id=y; 2m-3h/30m boot_id=z",
       "2h1m crashloop; 2h31m up"},
      {"heartwatch was away", quick,
       "0s boot_id=x; 1s boot_id=y; 2s boot_id=z; 3s kill; 5m boot; 330s-9m/30s boot_id=x; "
       "330s-9m/30s boot_id=y; 330s-9m/30s boot_id=z",
       ""},
      {"and a restart hides none", quick,
       "0s boot_id=x; 1s boot_id=y; 2s boot_id=z; 3s kill; 5m boot; 330s-9m/30s boot_id=z",
       "8m crashloop"},
      {"a rollout in each of two gaps", quick,
       "0s-1m/30s boot_id=p; 0s-1m/30s boot_id=q; 0s-1m/30s boot_id=r; 61s kill; 50m boot; "
       "3001s boot_id=s; 3002s boot_id=t; 3003s boot_id=u; 3004s kill; 55m boot; "
       "3301s-1h/30s boot_id=x; 3301s-1h/30s boot_id=y; 3301s-1h/30s boot_id=z",
       ""},
      {"a restart brings back no old one", quick,
       "0s boot_id=x; 2m boot_id=y; 4m-1h/30s boot_id=z; 40m restart", "5m crashloop; 34m up"},
  });
}

TEST(Crashloop, IsNotLostHeartbeatsBesideARepeatedOne) {
  const std::string quick = "interval: 1m, grace: 4m";
  const std::string two_lose_one =
      "0s boot_id=x; 1s boot_id=y; 116s-9m/58s boot_id=x; 117s-9m/58s boot_id=y; ";
  ExpectEvents({
      {"in the first interval", quick, two_lose_one + "2s-9m/58s boot_id=z; 64s boot_id=z", ""},
      {"each of them repeated", quick, two_lose_one + "2s-9m/58s boot_id=z; 6s-9m/58s boot_id=z",
       ""},
  });
}

TEST(Crashloop, IsNotReplicasThatFallSilentTogether) {
  const std::string quick = "interval: 1m, grace: 4m";
  const std::string starts = "0s boot_id=x; 1s boot_id=y; 2s boot_id=z; ";
  ExpectEvents({
      {"heartwatch is cut off", quick, starts + "3s @b,c,d,e; 20m wait", "5m2s heartbeat-stale"},
      {"and hears them again", quick,
       starts + "3s @b,c,d,e; 20m-1h/30s @b,c,d,e; 1201s-1h/30s boot_id=x; "
                "1202s-1h/30s boot_id=y; 1203s-1h/30s boot_id=z",
       "5m2s heartbeat-stale; 20m1s up"},
      {"they are dead", quick, starts + "20m wait", "5m2s heartbeat-stale"},
      {"a loop shows at its next start", quick, starts + "4m boot_id=w", "4m crashloop"},
      {"or at the deadline, where silence pages nobody", quick + ", kind: scale-to-zero",
       starts + "10m wait", "5m2s crashloop"},
  });
  Rig rig(WithReceivers(quick + ", escalation: chat"));
  Play(rig, starts + "3s @b,c,d,e; 20m wait");
  ASSERT_EQ(rig.Messages(), "5m2s chat down");
  EXPECT_EQ(rig.attempts()[0].delivery.first().event.agent, "heartwatch");
}

TEST(Crashloop, DoesNotAppearWhenTheProcessesBeforeARolloutAreForgotten) {
  std::string script = "0s boot_id=a; 1s boot_id=b; 2s boot_id=c; ";
  for (int steady = 3; steady < 12; ++steady)
    script += fmt::format("{0}s-40m/30s boot_id={0}; ", steady);
  script +=
      "30s-1m/30s boot_id=a; 31s-2m/30s boot_id=b; 32s-3m/30s boot_id=c; "
      "61s type=stopped boot_id=a; 121s type=stopped boot_id=b; 181s type=stopped boot_id=c; "
      "70s boot_id=x; 130s boot_id=y; 190s boot_id=z; 33m5s boot_id=w";
  ExpectEvents({{"three replicas in turn", "interval: 1m, grace: 4m", script, ""}});
}

// Five replicas are replaced one by one, twice within ten minutes.
TEST(Crashloop, IsNoRollout) {
  for (const std::string goodbye : {"", "type=stopped", "type=stopped boot_id={}"}) {
    for (const bool surge : {false, true}) {
      Rig rig("");
      std::array<int, 5> generation{};
      const auto id = [&](size_t replica) {
        return fmt::format("{}-{}", replica, generation[replica]);
      };
      for (int tick = 0; tick < 500; ++tick) {
        rig.RunTo(tick * 10s);
        const auto replica = static_cast<size_t>(tick % 5);
        if (tick / 5 != 40 && tick / 5 != 50) {
          rig.Beat("a", "boot_id=" + id(replica));
          continue;
        }
        const std::string stop = Replace(goodbye, "{}", id(replica));
        ++generation[replica];
        if (!surge) rig.Beat("a", stop);
        rig.Beat("a", "type=started boot_id=" + id(replica));
        if (surge) rig.Beat("a", stop);
      }
      EXPECT_EQ(rig.Events(), "") << goodbye << ", surge " << surge;
    }
  }
}

TEST(Crashloop, ADeployBeginsTheCountAfresh) {
  ExpectEvents({
      {"each a new version", "",
       "0s type=started version=1; 1m type=started version=2; 2m type=started version=3; 3m "
       "type=started version=4",
       ""},
      {"then it loops", "", "0s-1m/1m type=started version=1; 2m-4m/1m type=started version=2",
       "4m crashloop"},
      {"a start without one changes none", "", "0s type=started version=1; 1m-2m/1m type=started",
       "2m crashloop"},
      {"two that alternate still loop", "",
       "0s-4m/2m type=started version=1; 1m-3m/2m type=started version=2", "4m crashloop"},
      {"the fix prolongs nothing", "threshold: 1d",
       "0s-2m/1m type=started version=1; 20m type=started version=2; 1h wait",
       "2m crashloop; 32m up"},
  });
}

TEST(Crash, StandsForAStartThatWasLost) {
  const std::string before = "0s type=started boot_id=a; 1m kill; 9m boot; 10m type=stopped ";
  ExpectEvents({
      {"of a new process", "", before + "boot_id=b exit_code=1; 1h wait", "20m heartbeat-stale"},
      {"of a known one", "", before + "boot_id=a exit_code=1; 1h wait", "19m heartbeat-stale"},
      {"with nothing lost", "",
       "0s type=started boot_id=a; 9m type=stopped boot_id=b exit_code=1; 1h wait",
       "10m heartbeat-stale"},
  });
}

TEST(Crashloop, IsPutOffByALateParentOnlyForAsLongAsThatIsLate) {
  ExpectEvents({{"a lost heartbeat", "",
                 "0s-4m/1m @host; 7m-20m/1m @host; 0s type=started boot_id=a; "
                 "2m type=started boot_id=b; 4m type=started boot_id=c; 8m-20m/1m boot_id=c",
                 "9m crashloop"}},
               "agents: [{id: host, interval: 1m, grace: 9m}, "
               "{id: a, interval: 80s, grace: 9m, depends_on: [host]}]");
}

}  // namespace
}  // namespace heartwatch
