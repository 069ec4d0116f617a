// Faults that users have met in other monitors, each at its full size.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

// Runs one story to one receiver, and leaves the rig to be looked at.
void ExpectChat(Rig& rig, std::string_view script, std::string_view want) {
  Play(rig, script);
  EXPECT_EQ(Replace(rig.Messages(), " chat", ""), want);
}

TEST(Scenario, AnOutageOfTheMonitorPagesOnlyTheAgentThatDied) {
  Rig rig(WithReceivers("escalation: chat"));
  for (Duration minute = 0min; minute <= 1h; minute += 1min) {
    rig.RunTo(minute);
    BeatPods(rig, minute < 15min ? 0 : 1, 500);
    if (minute == 5min) Play(rig, "5m30s kill");
    if (minute == 25min) Play(rig, "25m30s boot");
  }
  EXPECT_EQ(rig.Count(EventType::kDown), 1U);
  EXPECT_EQ(rig.Events("pod-0"), "35m30s heartbeat-stale");
  EXPECT_EQ(rig.Messages(), "35m30s chat down");
}

TEST(Scenario, RestartsDoNotPostponeADailyDeadline) {
  Rig rig(WithReceivers("escalation: chat, interval: 24h, grace: 1h"));
  ExpectChat(rig, "0s; 5h-48h/6h kill; 5h1m-49h/6h boot", "1d1h down");
}

TEST(Scenario, AKillRepeatsNoPageAndMovesNoStep) {
  Rig rig(WithReceivers("escalation: ladder"));
  Play(rig, "0s; 20m wait");
  rig.Kill();
  Play(rig, "25m boot; 2h wait");
  EXPECT_EQ(rig.Events(), "10m heartbeat-stale");
  EXPECT_EQ(rig.Messages(), "10m chat down; 1h10m oncall escalation loud");
}

TEST(Scenario, APageAndItsRecoveryOutliveADeadReceiverAndAKill) {
  Rig rig("receivers: {chat: {type: discord, url: 'http://127.0.0.1/chat'}}");
  Play(rig, "0s; 0s answer chat retry; 13m wait");
  rig.Kill();
  Play(rig, "14m boot; 16m; 20m answer chat delivered");
  EXPECT_EQ(rig.core().outbox().lanes().at("chat").pending(), 2U);
  ExpectChat(rig, "25m wait", "20m3s down x2");
  EXPECT_EQ(rig.core().outbox().lanes().at("chat").pending(), 0U);
}

TEST(Scenario, ARateLimitIsWaitedOutAndDelaysNobodyElse) {
  Rig rig(WithReceivers("escalation: [{notify: [chat, oncall]}]"));
  Play(rig,
       "0s answer chat retry 400ms; 0s status=failed; 100ms answer chat retry 45s;"
       "10s answer chat delivered; 20s; 5m wait");
  const std::vector<Attempt> attempts = rig.AttemptsAt("chat");
  ASSERT_EQ(attempts.size(), 3U);
  EXPECT_GE(attempts[1].at - attempts[0].at, 400ms);
  EXPECT_GE(attempts[2].at - attempts[1].at, 45s);
  EXPECT_EQ(rig.Messages(), "0s oncall down; 20s oncall recovered; 46s chat down x2");
}

TEST(Scenario, AThousandSilentAgentsCauseAHandfulOfMessages) {
  Rig rig(WithReceivers("escalation: ladder"));
  BeatPods(rig, 0, 1000);
  Play(rig, "0s-25m/1m; 25m archive");  // One is well, so heartwatch is not cut off.
  for (Duration minute = 30min; minute <= 2h; minute += 5min) {
    rig.RunTo(minute);
    BeatPods(rig, 10, 1000);
  }
  EXPECT_EQ(rig.Messages(), Repeated("10m chat down; ", 5) + "10m30s chat down x995; " +
                                Repeated("30m chat recovered; ", 5) +
                                "30m30s chat recovered x985; " +
                                Repeated("1h10m oncall escalation loud; ", 5) +
                                "1h10m30s oncall escalation x5 loud");
  EXPECT_PRED2(Mentions, rig.AttemptsAt("chat").at(5).Text(), "995 heartbeat-stale");
  EXPECT_PRED2(Mentions, rig.AttemptsAt("chat").at(11).Text(), "985 agents RECOVERED");
}

TEST(Scenario, AReloadNeitherAddsNorLosesAReminder) {
  Rig rig(WithReceivers("escalation: [{notify: chat, repeat: 1h}]"));
  ExpectChat(rig, "0s; 115m reload; 3h40m",
             "10m down; 1h10m reminder; 2h10m reminder; 3h10m reminder; 3h40m recovered");
}

TEST(Scenario, FailedRunsAreContactAndOneSuccessIsOneRecovery) {
  Rig rig(WithReceivers("escalation: chat, threshold: 10m, max_failed_runs: 3"));
  ExpectChat(rig, "0s-48m/8m type=run-finished exit_code=2; 56m-80m/8m type=run-finished",
             "24m down; 56m recovered");
  EXPECT_EQ(rig.Events(), "24m failed; 56m up");
}

TEST(Scenario, AFlappingAgentCausesABoundedNumberOfMessages) {
  Rig rig(WithReceivers("escalation: chat, threshold: 4m"));
  ExpectChat(rig, "0s-1h/5m; 61m-3h/1m",
             "4m down; 5m recovered; 9m down; 10m recovered; 14m down flapping; 1h15m recovered");
  EXPECT_PRED2(Mentions, rig.AttemptsAt("chat").at(4).Text(), "flapping");
  EXPECT_EQ(rig.Count(EventType::kDown), 12U);
  EXPECT_EQ(rig.Count(EventType::kRecovered), 12U);
}

TEST(Scenario, ACrashloopThatBacksOffIsOnePage) {
  Rig rig(WithReceivers("escalation: chat"));
  for (const char* boots : {"0s", "10s", "30s", "70s", "150s", "310s-1h/6m"}) {
    Play(rig, fmt::format("{0} type=started; {0} status=healthy", boots));
  }
  ExpectChat(rig, "1h-2h/1m", "30s down; 1h29m10s recovered");  // The last boot was at 59m10s.
  EXPECT_PRED2(Mentions, rig.AttemptsAt("chat").at(0).Text(),
               "restarted **3×** in the last **30m**");
}

TEST(Scenario, TwoQuickBootsAreNoCrashloop) {
  Rig rig(WithReceivers("escalation: chat"));
  ExpectChat(rig, "0s-30s/30s type=started; 0s-1h/30s", "");
}

TEST(Scenario, AnEscalationEndsWhereItHasGot) {
  const std::string ladder = "escalation: ladder, threshold: 1d";
  ExpectMessages({
      {"a recovery goes to those who were told", ladder, "0s status=failed; 90m; 6h wait",
       "0s chat down; 1h oncall escalation loud; 1h30m chat recovered; 1h30m oncall recovered"},
      {"no step follows an acknowledgement", ladder, "0s status=failed; 30m ack; 6h wait",
       "0s chat down; 30m chat acknowledged"},
      {"a recovery cancels the emergency", ladder, "0s status=failed; 5h",
       "0s chat down; 1h oncall escalation loud; 4h phone escalation emergency; "
       "5h chat recovered; 5h oncall recovered; 5h phone cancel; 5h phone recovered"},
  });
}

TEST(Scenario, JobsThatFollowCronAcrossClockChangesAreNotPaged) {
  const struct {
    std::string cron;
    std::vector<const char*> runs;
    const char* missed;
  } rows[] = {
      {"0 5 * * *", {"03-07T05:00:00-05", "03-08T05:00:00-04"}, "03-09T05:00:00-04"},
      {"30 2 * * *", {"03-07T02:30:00-05", "03-08T03:00:00-04"}, "03-09T02:30:00-04"},
      {"30 1 * * *", {"03-07T01:30:00-05", "03-08T01:30:00-05"}, "03-09T01:30:00-04"},
      {"0 5 * * *", {"10-31T05:00:00-04", "11-01T05:00:00-05"}, "11-02T05:00:00-05"},
      {"30 2 * * *", {"10-31T02:30:00-04", "11-01T02:30:00-05"}, "11-02T02:30:00-05"},
      {"30 1 * * *", {"10-31T01:30:00-04", "11-01T01:30:00-04"}, "11-02T01:30:00-05"},
  };
  const auto in_2026 = [](const char* time) { return At(fmt::format("2026-{}:00", time)); };
  for (const auto& row : rows) {
    const Time start = in_2026(row.runs[0]);
    Rig rig("defaults: {timezone: America/New_York, grace: 1m, cron: '" + row.cron + "'}", start);
    for (const char* run : row.runs) {
      rig.RunTo(in_2026(run) - start + 2s);
      rig.Beat("a", "type=run-finished");
    }
    const Duration deadline = in_2026(row.missed) - start + 1min;
    rig.RunTo(deadline);
    EXPECT_EQ(rig.Events(), FormatDuration(deadline) + " heartbeat-stale") << row.missed;
  }
}

TEST(Scenario, AnEarlyPingMeetsOneSlotOnly) {
  Rig rig(WithReceivers("escalation: chat, cron: '0 1 * * *'"));
  ExpectChat(rig, "59m20s type=run-finished; 27h wait", "1d2h down");
  EXPECT_PRED2(Mentions, rig.AttemptsAt("chat").at(0).Text(), "2027-01-06 01:00 UTC");
}

TEST(Scenario, TheSendersClockDoesNotAffectAge) {
  ExpectEvents({
      {"behind", "", "0s-1h/5m timestamp=2027-01-04T17:00:00Z; 2h wait", "1h10m heartbeat-stale"},
      {"ahead", "", "0s-1h/5m timestamp=2027-01-05T09:00:00Z; 2h wait", "1h10m heartbeat-stale"},
  });
}

TEST(Scenario, ADeclaredAgentIsPagedAsNeverSeenAcrossARestart) {
  Rig rig(WithReceivers("escalation: chat, interval: 3h", "agents: [{id: a}]"));
  ASSERT_NE(rig.core().fleet().Find("a"), nullptr);
  ExpectChat(rig, "2h kill; 2h5m boot; 8h wait", "4h down");
  EXPECT_PRED2(Mentions, rig.AttemptsAt("chat").at(0).Text(), "never seen");
}

TEST(Scenario, PodsThatComeAndGoLeaveNothingBehind) {
  Rig rig(WithReceivers("escalation: chat, archive_after: 1h", "agents: [{id: a}]"));
  size_t most = 0;
  for (int wave = 0; wave < 100; ++wave) {
    rig.RunTo(wave * 3min);
    rig.Beat("a");
    BeatPods(rig, wave * 100, (wave + 1) * 100);
    most = std::max(most, rig.core().fleet().size());
  }
  Play(rig, "5h-6h30m/1m; 7h restart");
  EXPECT_EQ(most, 2502U);
  EXPECT_EQ(rig.Count(EventType::kDown), 10'001U);
  EXPECT_EQ(rig.Count(EventType::kArchived), 10'000U);
  EXPECT_EQ(rig.Events(), "6h40m heartbeat-stale");
  const Changes stored = Must(rig.store().Load());
  EXPECT_EQ(stored.agents.size(), 2U);  // With heartwatch, which heard nobody between the waves.
  EXPECT_EQ(stored.incidents.size(), 1U);
  EXPECT_TRUE(stored.notifications.empty());
  EXPECT_TRUE(rig.core().fleet().Find("a")->IsDown());
}

}  // namespace
}  // namespace heartwatch
