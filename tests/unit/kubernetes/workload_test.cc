#include <gtest/gtest.h>

#include "tests/unit/kubernetes/watched.h"

namespace heartwatch::kubernetes {
namespace {

Json PodStatus(const Watched& it, bool ready, const std::vector<int>& restarts = {0},
               Duration restarted_ago = 0s) {
  Json containers = Json::array();
  for (const int count : restarts) {
    containers.push_back({{"name", "c" + std::to_string(containers.size())},
                          {"restartCount", count},
                          {"state", {{"running", {{"startedAt", it.Ago(restarted_ago)}}}}}});
  }
  const Json condition{
      {"type", "Ready"}, {"status", ready ? "True" : "False"}, {"lastTransitionTime", it.Ago()}};
  return {{"status",
           {{"phase", "Running"},
            {"conditions", Json::array({condition})},
            {"containerStatuses", containers}}}};
}

Json ReadyCount(int count) { return {{"status", {{"readyReplicas", count}}}}; }

// One Pod at a time takes five minutes, for an hour, so it is short of one all along.
void RollSlowly(Watched& it, int ready) {
  it.SetObject(ReadyCount(ready));
  for (int step = 1; step <= 12; ++step) {
    const std::string pod = "new-" + std::to_string(step);
    it.SetPod(pod, PodStatus(it, false));
    it.RunTo(step * 5min);
    it.SetPod(pod, PodStatus(it, true));
  }
}

TEST(Workload, ALongRolloutIsNotDegradedForTooLong) {
  Watched it(Resource::kStatefulSet, {{"replicas", 12}});
  RollSlowly(it, 11);
  EXPECT_EQ(it.Events(), "");
  it.SetPod("last", PodStatus(it, false));
  it.RunTo(3h);
  EXPECT_EQ(it.Events(), "1h15m degraded-too-long");
}

TEST(Workload, OthersComingAndGoingHideNoPodThatStaysUnready) {
  Watched it(Resource::kStatefulSet, {{"replicas", 12}});
  it.SetPod("broken", PodStatus(it, false));
  RollSlowly(it, 10);
  EXPECT_EQ(it.Events(), "25m degraded-too-long");
}

TEST(Workload, ALongThresholdIsNotCutShortByMaxDegraded) {
  Watched it(Resource::kDeployment, {{"replicas", 1}});
  it.state.grace = 25min;
  it.RunTo(2h);
  EXPECT_EQ(it.Events(), "30m failed");
}

TEST(Workload, ARestartOfTheWatcherDoesNotPutOffThePage) {
  Watched it(Resource::kStatefulSet, {{"replicas", 1}});
  it.SetPod("it-0", PodStatus(it, false));
  it.RunTo(8min);
  it.Restart();
  it.RunTo(1h);
  EXPECT_EQ(it.Events(), "10m failed");
}

TEST(Workload, ItsFirstRestartIsNoRecoveryAndHoldsNoneUp) {
  Watched it(Resource::kStatefulSet, {{"replicas", 1}});
  it.SetPod("it-0", PodStatus(it, false));
  it.RunTo(20min);
  it.SetPod("it-0", PodStatus(it, false, {1}));
  it.RunTo(21min);
  it.SetPod("it-0", PodStatus(it, true, {1}));
  it.SetObject(ReadyCount(1));
  it.RunTo(1h);
  EXPECT_EQ(it.Events(), "10m failed; 22m up");
}

TEST(Workload, APodThatIsReadyForAMomentBeforeEachCrashHasNotBooted) {
  Watched it(Resource::kStatefulSet, {{"replicas", 1}});
  it.adopted = true;  // So its restarts are not reported.
  for (int restart = 1; restart <= 20; ++restart) {
    it.SetPod("it-0", PodStatus(it, true, {restart}));
    it.SetObject(ReadyCount(1));
    it.RunTo((restart - 1) * 3min + 5s);
    Json waits = PodStatus(it, false, {restart});
    waits["status"]["containerStatuses"][0]["state"] = {
        {"waiting", {{"reason", "CrashLoopBackOff"}}}};
    it.SetPod("it-0", waits);
    it.RunTo((restart - 1) * 3min + 6s);
    it.SetObject(ReadyCount(0));
    it.RunTo(restart * 3min);
  }
  EXPECT_EQ(it.Events(), "10m6s failed");
}

TEST(Workload, AFailureThatAnAgentReportedItselfStandsWhileItCannotBoot) {
  Watched it(Resource::kStatefulSet, {{"replicas", 1}});
  it.adopted = true;
  it.RunTo(1min);
  it.rig.Beat(it.agent().id, "status=failed");
  it.state.status = Health::kFailed;
  it.SetPod("it-0", {{"status", {{"reason", "Evicted"}}}});
  it.RunTo(1h);
  EXPECT_EQ(it.Events(), "1m failed");
}

TEST(Workload, ADaemonSetWhoseSurgeNeverGetsReadyIsStuck) {
  Watched it(Resource::kDaemonSet, Json::object());
  it.SetObject({{"status", {{"desiredNumberScheduled", 1}, {"numberReady", 1}}}});
  it.SetObject({{"status", {{"updatedNumberScheduled", 1}}}});
  it.SetPod("old", PodStatus(it, true));
  it.SetPod("on-a-node-that-no-longer-counts", PodStatus(it, false));
  it.RunTo(1h);
  it.SetPod("on-a-node-that-no-longer-counts", {});
  it.SetObject({{"status", {{"updatedNumberScheduled", nullptr}}}});
  it.SetPod("new", PodStatus(it, false));
  it.RunTo(2h);
  EXPECT_EQ(it.Events(), "1h25m degraded-too-long");
}

TEST(Workload, CountsOnlyTheRestartsThatAreKnownToBeRecent) {
  const struct {
    const char* why;
    Duration age;
    std::vector<int> restarts;
    Duration last;
    const char* told;  // A minute ago.
    int64_t counted;
    bool loops;
  } rows[] = {
      {"long ago", 24h, {50}, 31min, "", 0, false},
      {"only the last is dated", 24h, {50}, 29min, "", 1, false},
      {"since heartwatch was last told", 24h, {50}, 0s, "Restarts: 47", 3, true},
      {"in a young Pod", 29min, {3}, 20min, "", 3, true},
      {"a node's reboot restarts every container", 24h, {1, 1, 1}, 0s, "", 3, false},
  };
  for (const auto& row : rows) {
    Watched it(Resource::kStatefulSet, {{"replicas", 1}});
    if (*row.told != '\0') it.state.instances["it-0"] = {it.rig.wall() - 1min, {}, row.told};
    it.SetObject(ReadyCount(1));
    it.SetPod("it-0", PodStatus(it, true, row.restarts, row.last));
    it.SetPod("it-0", {{"metadata", {{"creationTimestamp", it.Ago(row.age)}}}});
    it.RunTo(1min);
    EXPECT_EQ(it.agent().replicas->restarts_total, row.counted) << row.why;
    EXPECT_EQ(it.Events(), row.loops ? "0s crashloop" : "") << row.why;
  }
}

}  // namespace
}  // namespace heartwatch::kubernetes
