#include <gtest/gtest.h>

#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

TEST(Steps, ThatFallDueInAGapWaitForTheAgent) {
  const std::string ladder = "escalation: ladder";
  ExpectMessages({
      {"it is back", ladder, "0s; 15m kill; 90m boot; 90m30s; 95m wait",
       "10m chat down; 1h30m30s chat recovered"},
      {"it is not", ladder, "0s; 15m kill; 90m boot; 2h wait",
       "10m chat down; 1h40m oncall escalation loud"},
      {"it says that it is not", ladder, "0s status=failed; 5m kill; 90m boot; 91m status=failed",
       "0s chat down; 1h31m oncall escalation loud"},
      {"after an earlier restart", ladder, "0s; 12m restart; 30m kill; 90m boot; 95m",
       "10m chat down; 1h35m chat recovered"},
      {"a quick restart delays nothing", ladder, "0s; 4190s kill; 4210s boot; 2h wait",
       "10m chat down; 1h10m10s oncall escalation loud"},
      {"restarts do not put it off for ever", ladder, "0s; 61m-3h/5m kill; 65m-3h/5m boot",
       "10m chat down; 1h51m oncall escalation loud"},
      {"a silence that ends in the gap", ladder,
       "0s silence 1h; 0s; 20m restart; 30m kill; 90m boot; 91m", ""},
  });
}

TEST(Steps, PassOverADeadReceiverThroughRestarts) {
  ExpectMessages({{"each life is under five minutes", "escalation: ladder, threshold: 1d",
                   "0s answer chat retry; 0s status=failed; 2m-10m/2m restart",
                   "5m2ms oncall escalation loud"}});
}

TEST(CutOff, ThatEndsBeforeAnyDeadlineStillGivesTime) {
  ExpectMessages({
      {"one is heard late", "escalation: chat", "0s @a,b,c,d,e; 595s-1h/1m @a; 11m-1h/1m @b,c,d,e",
       ""},
      {"one is dead", "escalation: chat", "0s @a,b,c,d,e; 595s-1h/1m @a,b,c,d", "14m55s chat down"},
  });
}

TEST(CutOff, IsNotJobsThatFallDueTogether) {
  Rig rig(WithReceivers(
      "escalation: chat",
      "agents: [{match: '[b-f]', cron: '@hourly'}, {id: a, interval: 1d, max_runtime: 1h}]"));
  Play(rig,
       "0s @b,c,d,e,f type=run-finished; 0s type=run-started; 1h1s @b,c,d,e,f type=run-finished");
  ASSERT_EQ(rig.Messages(), "1h chat down");
  EXPECT_EQ(rig.attempts()[0].delivery.first().event.agent, "a");
}

TEST(Tenant, GetsAPageAgainThatItRefused) {
  ExpectMessages(
      {{"though the operator has it", "escalation: chat, threshold: 1d",
        "0s answer oncall refused; 0s status=failed; 1s answer oncall delivered; 1h wait",
        "0s chat down; 0s oncall down refused; 5s oncall down"}},
      "tenants: {acme: {agents: a, notify: oncall}}\n");
}

TEST(Emergency, WhoseAnswerWasLostIsCancelled) {
  Rig rig(WithReceivers("escalation: [{notify: phone, urgency: emergency}]"));
  rig.LoseAnswers("phone");
  Play(rig, "0s status=failed; 500ms; 500ms answer phone delivered; 1m wait");
  EXPECT_PRED2(Mentions, rig.Messages(), "phone cancel");
}

}  // namespace
}  // namespace heartwatch
