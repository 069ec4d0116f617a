#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

const std::string kStop = "stop_command: [stop, 'unit-{agent}']";
const std::string kLogsAndStop =
    kStop +
    ", threshold: 1w, log_command: [logs, '{agent}'], escalation: [{notify: [chat, tickets]}]";
const std::string kDeclareA = "agents: [{id: a}]";

TEST(StopCommand, RunsOncePerIncidentForTheReasonsInStopOn) {
  ExpectEvents(
      {
          {"stale", kStop, "0s; 20m restart; 30m reload; 1h wait",
           "10m heartbeat-stale; 10m stop ran"},
          {"again for a new incident", kStop, "0s-2m/2m status=failed; 1m",
           "0s failed; 0s stop ran; 1m up; 2m failed; 2m stop ran"},
          {"failures", kStop, "0s consecutive_failures=4", "0s consecutive-failures; 0s stop ran"},
          {"degraded", kStop, "0s-15m/5m status=degraded", "15m degraded-too-long; 15m stop ran"},
          {"not a crashloop", kStop, "0s-2m/1m type=started", "2m crashloop"},
          {"not an overdue run", kStop, "0s type=run-started; 2h wait", "1h run-overdue"},
          {"not a lack of progress", kStop + ", max_success_age: 1m", "0s; 1m", "1m no-progress"},
          {"its own list", kStop + ", stop_on: [crashloop]", "0s-2m/1m type=started",
           "2m crashloop; 2m stop ran"},
          {"which replaces the default", kStop + ", stop_on: [crashloop]", "0s status=failed",
           "0s failed"},
          {"after a silence", kStop, "0s silence 5m; 1m status=failed; 9m wait",
           "1m failed; 5m stop ran"},
          {"if the reason still holds", kStop,
           "0s silence 5m; 1m status=failed; 2m consecutive_failures=4; 9m wait", "1m failed"},
          {"not for silence that overlaps a gap", kStop, "0s; 1m restart; 1h wait",
           "11m heartbeat-stale; 11m stop skipped"},
          {"an earlier gap does not matter", kStop, "1m restart; 2m; 1h wait",
           "12m heartbeat-stale; 12m stop ran"},
      },
      kDeclareA);
}

TEST(StopCommand, IsNotWithheldForRunningJobsOrWhatATenantMadeUp) {
  ExpectEvents(
      {
          {"silent neighbours", kStop, "0s @a,b,c; 11m wait",
           "10m heartbeat-stale; 10m stop skipped"},
          {"a tenant's", kStop, "0s @a,t::b,t::c; 11m wait", "10m heartbeat-stale; 10m stop ran"},
          {"jobs past their slot", kStop,
           "0s @a; 0s @job1,job2 type=run-finished; 5m @job1,job2 type=run-started; 11m wait",
           "10m heartbeat-stale; 10m stop ran"},
      },
      "tenants: {t: {}}\nagents: [{id: a}, {match: 'job*', cron: '5 * * * *', grace: 20m}]");
}

TEST(StopCommand, IsOnlyForDeclaredAgents) {
  Rig rig(WithReceivers(kLogsAndStop, kTickets));
  Play(rig, "0s status=failed; 1h wait");
  EXPECT_TRUE(rig.commands().empty());
  EXPECT_EQ(rig.Messages(), "0s chat down; 0s tickets down");
}

TEST(StopCommand, RunsTenTimesAMinuteAtMost) {
  std::string yaml = "defaults: {" + kStop + "}\nagents:\n";
  for (int pod = 0; pod < 12; ++pod) yaml += fmt::format("- id: pod-{}\n", pod);
  Rig rig(yaml);
  BeatPods(rig, 0, 10, "status=failed");
  rig.RunTo(1min - 1ms);
  BeatPods(rig, 10, 11, "status=failed");
  rig.RunTo(1min);
  BeatPods(rig, 11, 12, "status=failed");
  rig.RunTo(5min);
  EXPECT_EQ(rig.Events("pod-9"), "0s failed; 0s stop ran");
  EXPECT_EQ(rig.Events("pod-10"), "59s999ms failed; 59s999ms stop skipped");
  EXPECT_EQ(rig.Events("pod-11"), "1m failed; 1m stop ran");
  EXPECT_EQ(rig.commands().size(), 11U);
}

TEST(StopCommand, FollowsTheLogsWhoseLast50LinesGoInTheTicket) {
  Rig rig(WithReceivers(kLogsAndStop, kTickets + kDeclareA));
  rig.EndCommandsWith(CommandResult{true, "", "old\n" + Repeated("new\n", 50)});
  Play(rig, "0s status=failed");
  ASSERT_EQ(rig.commands().size(), 2U);
  EXPECT_EQ(Join(rig.commands()[0].arguments, " "), "logs a");
  EXPECT_EQ(Join(rig.commands()[1].arguments, " "), "stop unit-a");
  EXPECT_EQ(rig.AttemptsAt("tickets").at(0).delivery.first().logs, Repeated("new\n", 49) + "new");
}

TEST(StopCommand, ThatFailsIsRecordedAndNotRepeated) {
  Rig rig(WithReceivers(kLogsAndStop, kTickets + kDeclareA));
  rig.EndCommandsWith(CommandResult{false, "exit code 5", ""});
  Play(rig, "0s status=failed; 1m restart; 1h wait");
  EXPECT_EQ(rig.Events(), "0s failed; 0s stop failed");
  EXPECT_PRED2(Mentions, rig.AttemptsAt("tickets").at(0).delivery.first().logs, "exit code 5");
}

TEST(LogCommand, ThatNeverEndsDelaysNoPageAndLosesNoTicket) {
  Rig rig(WithReceivers(kLogsAndStop, kTickets + kDeclareA));
  rig.EndCommandsWith(std::nullopt);
  Play(rig, "0s status=failed; 1h wait");
  EXPECT_EQ(rig.Messages(), "0s chat down; 1m30s tickets down");
  EXPECT_EQ(rig.commands().size(), 1U);
}

}  // namespace
}  // namespace heartwatch
