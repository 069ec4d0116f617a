#include "evaluator/policy/gaps.h"

#include <gtest/gtest.h>

#include "evaluator/policy/unheard.h"
#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

TEST(Gaps, EarnAnAllowanceOfListeningTime) {
  ExpectEvents({
      {"just within it", "", "0s; 1m kill; 21m boot; 30m59s999ms", ""},
      {"its whole span", "", "0s; 1m kill; 21m boot; 1h wait", "31m heartbeat-stale"},
      {"however short the gap", "", "0s; 9m restart; 1h wait", "19m heartbeat-stale"},
      {"an hour at most", "threshold: 4h", "0s; 1m kill; 5h boot; 7h wait", "6h heartbeat-stale"},
      {"never before the deadline", "threshold: 4h", "0s; 1m kill; 1h boot; 7h wait",
       "4h heartbeat-stale"},
      {"not for a gap before the heartbeat", "", "0s kill; 5m boot; 6m; 1h wait",
       "16m heartbeat-stale"},
      {"listening adds up", "", "0s; 1m kill; 20m boot; 24m kill; 40m boot; 1h wait",
       "46m heartbeat-stale"},
      {"restarts hide nobody", "", "0s; 1m-30m/1m kill; 70s-31m/1m boot", "13m heartbeat-stale"},
      {"open runs get it too", "interval: 1d, max_runtime: 10m",
       "0s type=run-started; 1m kill; 30m boot; 1h wait", "40m run-overdue"},
  });
  ExpectEvents(
      {{"a shorter startup_grace", "", "0s; 1m kill; 21m boot; 1h wait", "23m heartbeat-stale"}},
      "startup_grace: 2m");
  ExpectEvents({{"none", "", "0s; 1m kill; 21m boot", "21m heartbeat-stale"}}, "startup_grace: 0s");
}

TEST(Gaps, LeaveThoseWhoAreDownDown) {
  ExpectEvents({
      {"stale", "", "0s; 11m kill; 30m boot; 1h wait", "10m heartbeat-stale"},
      {"failed", "", "0s status=failed; 1m kill; 30m boot; 39m wait", "0s failed"},
      {"overdue", "max_runtime: 1m", "0s type=run-started; 2m kill; 30m boot; 1h wait",
       "1m run-overdue"},
      {"still crashlooping", "", "0s-1h/1m type=started; 150s kill; 50m30s boot", "2m crashloop"},
      {"still degraded", "", "0s-90m/1m status=degraded; 20m30s kill; 50m30s boot",
       "15m degraded-too-long"},
      {"a degraded worker did not go idle", "kind: scale-to-zero",
       "0s-90m/1m status=degraded; 20m30s kill; 50m30s boot", "15m degraded-too-long"},
      {"nor did a stuck one", "kind: scale-to-zero, max_success_age: 15m",
       "0s-90m/1m last_success=100; 20m30s kill; 50m30s boot", "15m no-progress"},
  });
}

TEST(Gaps, IncludeATickOverTwoSecondsLate) {
  ExpectEvents({
      {"two seconds late", "", "0s; 5m pause 2500ms; 1h wait", "10m heartbeat-stale"},
      {"later", "", "0s; 5m pause 2501ms; 1h wait", "15m2s501ms heartbeat-stale"},
      {"suspended", "", "0s; 5m pause 3h; 4h wait", "3h15m heartbeat-stale"},
  });
}

TEST(Gaps, AreMentionedInThePage) {
  Rig rig(WithReceivers("escalation: chat"));
  Play(rig, "0s; 1m kill; 21m boot; 1h wait");
  const std::string text = rig.AttemptsAt("chat").at(0).Text();
  EXPECT_PRED2(Mentions, text, "has not sent a heartbeat in **31m**");
  EXPECT_PRED2(Mentions, text, "gap of 20m");
}

TEST(Gaps, StayFewAndRenewNoAllowance) {
  Gaps gaps({}, 1h);
  Time now = kMidnight;
  for (int restart = 0; restart < 3000; ++restart, now += 2s) gaps.Add(now, now + 1s);
  EXPECT_LE(gaps.all().size(), 1024U);

  // The 3000 seconds of listening leave ten minutes of the hour.
  EXPECT_EQ(Deadline({kMidnight, kMidnight + 1h}, gaps), now + 10min);
}

}  // namespace
}  // namespace heartwatch
