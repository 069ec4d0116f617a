#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

TEST(Instances, EachHasItsOwnRestarts) {
  ExpectEvents({
      {"five start together", "",
       "0s type=started instance=1; 0s type=started instance=2; 0s type=started instance=3; 0s "
       "type=started instance=4; 0s type=started instance=5; 9m wait",
       ""},
      {"each restarts once", "",
       "0s-1m/1m type=started instance=1; 0s-1m/1m type=started instance=2", ""},
      {"one loops", "",
       "0s-3m/1m instance=1; 0s instance=2 boot_id=x; 5s instance=2 boot_id=y; 9s instance=2 "
       "boot_id=z",
       "9s crashloop"},
      {"though it is forgotten in between", "threshold: 2m",
       "0s-10m/30s instance=1; 0s-10m/5m type=started instance=2", "10m crashloop"},
      {"or says that it stops", "",
       "0s-2m/1m type=started instance=2; 5s-2m/1m type=stopped instance=2", "2m crashloop"},
      {"one boot id on two is no restart", "",
       "0s-2m/1m instance=1 boot_id=x; 0s-2m/1m instance=2 boot_id=x", ""},
  });
}

TEST(Instances, ThatWereDeadAtACrashStayDead) {
  ExpectEvents(
      {{"until enough are back", "threshold: 5m, min_instances: 2",
        "0s instance=1; 0s instance=2; 5m restart; 599s-11m/20s instance=1; 630s instance=2",
        "5m heartbeat-stale; 10m30s up"}});
}

TEST(Instances, TheWorstGivesTheAgentItsHealth) {
  ExpectEvents({
      {"failed beside healthy", "",
       "0s-1h/1m instance=1; 30s-30m/1m instance=2 status=failed; 31m-1h/1m instance=2",
       "30s failed; 31m up"},
      {"failures", "", "0s-9m/1m instance=1; 30s-9m/1m instance=2 consecutive_failures=4",
       "30s consecutive-failures"},
      {"degraded without a break", "",
       "0s-20m/1m instance=1; 30s-20m/1m instance=2 status=degraded", "15m30s degraded-too-long"},
      {"two short spells are not one", "",
       "0s-10m/1m instance=1 status=degraded; 11m-20m/1m instance=1; 9m-20m/1m instance=2 "
       "status=degraded",
       ""},
      {"a start clears nothing", "",
       "0s instance=1 status=failed; 1m instance=1 type=started; 2m instance=2", "0s failed"},
      {"a report with no name clears nothing", "", "0s instance=1 status=failed; 1m-5m/1m",
       "0s failed"},
      {"one that stops is forgotten", "",
       "0s-9m/1m instance=1; 1m instance=2 status=failed; 2m instance=2 type=stopped",
       "1m failed; 2m up"},
      {"so is one that is silent", "",
       "0s-20m/1m instance=1; 1m instance=2 status=failed; 5m restart", "1m failed; 15m up"},
      {"the last to stop is no recovery", "",
       "0s instance=1 status=failed; 1m instance=1 type=stopped; 1h wait", "0s failed"},
      {"nor is a silence of all", "", "0s instance=1 status=failed; 1m instance=2; 1h wait",
       "0s failed; 11m worse heartbeat-stale"},
      {"even after it lost a heartbeat", "",
       "0s instance=1 status=failed; 10s-70s/1m instance=2; 1h wait",
       "0s failed; 11m10s worse heartbeat-stale"},
      {"work that any holds counts", "kind: scale-to-zero",
       "0s instance=1 busy=true; 1m instance=2; 1h wait", "11m heartbeat-stale"},
  });
}

TEST(Instances, TooFewIsDown) {
  const std::string two = "min_instances: 2";
  ExpectEvents({
      {"enough", two, "0s-1h/1m instance=1; 9m-1h/1m instance=2", ""},
      {"never enough", two, "0s-1h/1m instance=1", "10m too-few-instances"},
      {"one falls silent", two, "0s-1h/1m instance=1; 0s-5m/1m instance=2; 30m-1h/1m instance=3",
       "15m too-few-instances; 30m up"},
      {"one stops", two, "0s-1h/1m instance=1; 0s instance=2; 5m instance=2 type=stopped",
       "15m too-few-instances"},
      {"and is replaced in time", two,
       "0s-1h/1m instance=1; 0s instance=2; 5m instance=2 type=stopped; 14m-1h/1m instance=3", ""},
      {"all fall silent", two, "0s instance=1; 1m instance=2; 1h wait", "11m heartbeat-stale"},
      {"one stops, and the rest are late by its deadline", two,
       "0s-1m/1m instance=1; 0s instance=2 type=stopped; 1h wait", "11m heartbeat-stale"},
      {"first one, then all", two, "0s-20m/1m instance=1; 0s instance=2; 1h wait",
       "10m too-few-instances; 30m worse heartbeat-stale"},
      {"heartwatch was away", two,
       "0s instance=1; 0s instance=2; 1m kill; 30m boot; 30m-1h/1m instance=1; 39m-1h/1m "
       "instance=2",
       ""},
      {"one is heard after a pause, and then none", two,
       "0s instance=1; 0s instance=2; 1s pause 20m; 22m instance=1; 1h wait",
       "32m heartbeat-stale"},
      {"not while idle", two + ", kind: scale-to-zero",
       "0s instance=1; 0s instance=2; 1m instance=1 type=stopped; 2m instance=2 type=stopped; 1h "
       "instance=3; 65m instance=4; 2h wait",
       ""},
  });
}

TEST(Instances, ArePagedByName) {
  for (const char* trouble :
       {"status=failed", "consecutive_failures=9", "type=started", "status=degraded"}) {
    Rig rig(WithReceivers("escalation: chat"));
    Play(rig, fmt::format("0s-16m/1m instance=well; 0s-16m/1m instance=ill {}", trouble));
    EXPECT_PRED2(Mentions, rig.AttemptsAt("chat").at(0).Text(), "`a` has an instance, `ill`, that");
  }
}

TEST(Instances, AreBoundedAndKeepTheOneThatFails) {
  Rig rig("");
  rig.Beat("a", "instance=ill status=failed");
  rig.RunTo(1s);
  for (size_t pod = 0; pod < kMaxInstances + 5; ++pod)
    rig.Beat("a", fmt::format("instance={}", pod));
  EXPECT_EQ(rig.core().fleet().Get("a").replicas->instances.size(), kMaxInstances);
  EXPECT_EQ(rig.Events(), "0s failed");
}

TEST(Ephemeral, IsArchivedWhenItStopsAndPagedWhenItVanishes) {
  const std::string pod = "kind: ephemeral";
  ExpectEvents({
      {"stops", pod, "0s; 1m type=stopped; 1h wait", "1m archived"},
      {"says so twice", pod, "0s; 1m-2m/1m type=stopped; 1h wait", "1m archived"},
      {"by SIGTERM", pod, "0s; 1m type=stopped exit_code=143; 1h wait", "1m archived"},
      {"vanishes", pod, "0s; 25h wait", "10m heartbeat-stale; 1d10m archived"},
      {"and is kept on request", pod + ", archive_after: off", "0s; 25h wait",
       "10m heartbeat-stale"},
      {"crashes", pod, "0s; 1m type=stopped exit_code=1; 1h wait", "10m heartbeat-stale"},
      {"crashloops", pod, "0s-2m/1m type=started; 5s-2m/1m type=stopped exit_code=1",
       "2m crashloop"},
  });
  ExpectEvents({{"a declared one is idle instead", pod, "0s; 1m type=stopped; 1h wait", ""}},
               "agents: [{id: a}]");
}

}  // namespace
}  // namespace heartwatch
