#include <gtest/gtest.h>

#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

TEST(Reload, ALongerLimitIsNoRecovery) {
  const struct {
    const char* before;
    const char* after;
    const char* script;
    const char* want;
  } rows[] = {
      {"threshold: 10m", "threshold: 1h", "0s", "10m heartbeat-stale"},
      {"interval: 5m", "interval: 1d", "0s type=run-finished", "10m heartbeat-stale"},
      {"max_degraded: 5m", "max_degraded: 1h", "0s-30m/1m status=degraded", "5m degraded-too-long"},
      {"max_success_age: 5m", "max_success_age: 1h", "0s-30m/1m last_success=1", "5m no-progress"},
      {"retry_window: 0s", "retry_window: 1h", "0s type=run-finished exit_code=1", "0s failed"},
      {"max_failed_runs: 0", "max_failed_runs: 5", "0s type=run-finished exit_code=1", "0s failed"},
  };
  for (const auto& row : rows) {
    Rig rig(std::string("defaults: {") + row.before + "}");
    Play(rig, std::string(row.script) + "; 30m wait");
    rig.Reload(std::string("defaults: {") + row.after + "}");
    Play(rig, "31m restart; 32m type=log; 39m wait");
    EXPECT_EQ(rig.Events(), row.want) << row.after;
  }
}

TEST(Reload, AShorterWindowClearsACrashloopThatOnlyTimeRecovers) {
  const auto last_message = [](std::string_view after, std::string_view then) {
    Rig rig(WithReceivers("escalation: chat, threshold: 1d"));
    Play(rig, "0s-2m/1m type=started; 20m wait");
    rig.Reload(WithReceivers(std::string("escalation: chat, threshold: 1d") + std::string(after)));
    Play(rig, then);
    return rig.AttemptsAt("chat").back().Text();
  };
  EXPECT_PRED2(Mentions, last_message(", crashloop_window: 5m", "2h wait"), "CLEARED");
  EXPECT_PRED2(Mentions, last_message("", "2h wait"), "RECOVERED");
  EXPECT_PRED2(Mentions, last_message("", "21m kill; 5h boot; 7h wait"), "RECOVERED");
}

TEST(Reload, ThatAllowsWhatWasWrongSaysSo) {
  Rig rig(WithReceivers("escalation: chat"));
  Play(rig, "0s; 20m wait");
  rig.Reload(WithReceivers("escalation: chat, kind: scale-to-zero"));
  Play(rig, "21m wait");
  ASSERT_EQ(rig.Messages(), "10m chat down; 20m chat recovered");
  EXPECT_PRED2(Mentions, rig.attempts()[1].Text(), "no longer counts as down, by its new settings");
}

// The file loses the agent at the end of `before`, and has it again from `until`, just after a
// restart.
std::string AcrossATypo(const std::string& keys, const char* before, Duration until,
                        const char* after) {
  const std::string yaml = "agents: [{id: a, " + keys + "}]";
  Rig rig(yaml);
  Play(rig, before);
  rig.Reload("agents: []");
  rig.RunTo(until);
  rig.Save();
  rig.Kill();
  rig.Boot();
  rig.Reload(yaml);
  Play(rig, after);
  return rig.Events();
}

TEST(Archiving, KeepsWhatStillStands) {
  const std::string nightly = "cron: '0 1 * * *'";
  EXPECT_EQ(
      AcrossATypo(nightly, "1h type=run-finished exit_code=1; 2h wait", 3h, "4h type=run-finished"),
      "1h failed; 2h archived; 3h failed; 4h up");
  EXPECT_EQ(AcrossATypo(nightly, "3h wait", 4h, "5h wait"),
            "2h heartbeat-stale; 3h archived; 4h heartbeat-stale");
  EXPECT_EQ(AcrossATypo(nightly, "70m wait", 80min, "5h wait"),
            "1h10m archived; 2h20m heartbeat-stale");
  EXPECT_EQ(AcrossATypo(nightly, "1h type=run-started; 70m wait", 80min, "5h wait"),
            "1h10m archived; 2h20m run-overdue");
  EXPECT_EQ(AcrossATypo("threshold: 10m", "0s status=failed; 1m wait", 2min, "3m wait"),
            "0s failed; 1m archived; 2m failed");
}

TEST(Archiving, ExpectsNothingMeanwhile) {
  EXPECT_EQ(AcrossATypo("cron: '0 1 * * *'", "1h type=run-started; 70m wait", 72h, "73h59m wait"),
            "1h10m archived");
  EXPECT_EQ(AcrossATypo("threshold: 10m", "0s status=failed; 1m wait", 1h, "2h wait"),
            "0s failed; 1m archived; 1h10m heartbeat-stale");
  ExpectEvents({
      {"a job that comes back by its report", "",
       "0s type=run-finished; 2d archive; 9d type=run-started; 9d1m type=run-finished",
       "1d1h heartbeat-stale; 2d archived"},
      {"and has failed since its last good run", "",
       "0s type=run-finished exit_code=1; 1m archive; 2m type=run-started",
       "0s failed; 1m archived; 2m failed"},
  });
}

TEST(Archiving, KeepsARecordUntilRetentionOrAPurge) {
  const auto fails_again = [](const char* script, bool purge) {
    Rig rig("event_retention: 7d");
    Play(rig, "0s type=run-finished exit_code=1; 1m archive");
    if (purge) Must(rig.core().Purge("a", rig.now()));
    Play(rig, script);
    return rig.core().fleet().Get("a").IsDown();
  };
  EXPECT_TRUE(fails_again("6d type=run-started", false));
  EXPECT_FALSE(fails_again("8d type=run-started", false));
  EXPECT_FALSE(fails_again("2m type=run-started", true));
}

TEST(ArchiveAfter, CountsFromAPageThatSomeoneTook) {
  ExpectMessages({{"a daily job", "archive_after: 1d, escalation: [{notify: hook}]",
                   "0s type=run-finished; 3d wait", "1d1h hook down; 2d1h hook archived"}},
                 kHook);
  Rig rig(
      "defaults: {archive_after: 1h}\nreceivers: {chat: {type: discord, url: "
      "'http://127.0.0.1/'}}");
  Play(rig, "0s answer chat refused; 0s; 5h answer chat delivered; 6h wait");
  EXPECT_EQ(rig.Events(), "10m heartbeat-stale");
  Play(rig, "7h wait");
  EXPECT_EQ(rig.Count(EventType::kArchived), 1U);
}

}  // namespace
}  // namespace heartwatch
