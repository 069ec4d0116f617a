// What a core makes of another that could not store, and of a follower that could not hear.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

// Such as "down#1 recovered#1", with each incident numbered by the order in which it was first
// told.
std::string ToldTo(const Rig& rig, const std::string& receiver) {
  std::map<std::pair<int64_t, Time>, size_t> numbers;
  std::vector<std::string> words;
  for (const Attempt& attempt : rig.AttemptsAt(receiver)) {
    for (const PackedNotification& member : attempt.delivery.members) {
      if (attempt.result != Result::kDelivered) continue;
      const Notification told = *member;
      const size_t number =
          numbers.emplace(std::pair(told.incident, told.since), numbers.size() + 1).first->second;
      words.push_back(fmt::format("{}#{}", NoticeName(told), number));
    }
  }
  return Join(words, " ");
}

TEST(Handover, EachPageGetsOneRecoveryUnderTheIncidentThatItNamed) {
  const struct {
    const char* why;
    const char* stored;
    const char* from_memory;
    const char* leader_before;
    const char* leader_after;
    const char* told;
  } rows[] = {
      {"a failure goes on", "0s", "1m status=failed", "", "4m status=failed; 5m",
       "down#1 recovered#1"},
      {"and is not taken for over", "0s", "1m status=failed", "", "", "down#1"},
      {"it is over already", "0s", "1m status=failed; 1m30s", "", "4m", "down#1 recovered#1"},
      {"an unknown agent", "", "1m status=failed", "", "4m", "down#1 recovered#1"},
      {"a recovery was told", "0s status=failed", "1m", "", "4m", "down#1 recovered#1"},
      {"a recovery was not taken", "0s status=failed", "30s answer hook retry; 1m",
       "2m answer hook delivered", "", "down#1 recovered#1"},
      {"nor was its page", "0s", "30s answer hook retry; 1m status=failed; 1m30s",
       "2m answer hook delivered", "", "down#1 recovered#1"},
      {"the leader has heard better", "0s", "1m status=failed", "2m30s", "", "down#1 recovered#1"},
      {"both have paged", "0s", "1m status=failed", "2m30s status=failed", "4m",
       "down#1 down#2 recovered#1 recovered#2"},
      {"the leader's own page is later", "0s status=failed", "1m", "2m30s status=failed", "4m",
       "down#1 recovered#1 recovered#1"},
  };
  for (const auto& row : rows) {
    Rig rig(WithReceivers("escalation: [{notify: hook}], threshold: 1h", kHook));
    if (*row.stored != 0) Play(rig, row.stored);
    rig.RunTo(10s);
    rig.Save();
    rig.StallStore();
    Play(rig, row.from_memory);
    rig.RunTo(2min);
    const std::vector<Handover> parts = rig.core().HandOver();
    rig.Boot();
    if (*row.leader_before != 0) Play(rig, row.leader_before);
    rig.RunTo(3min);
    for (const Handover& part : parts) rig.core().TakeOver(part, rig.now());
    if (*row.leader_after != 0) Play(rig, row.leader_after);
    rig.RunTo(10min);
    EXPECT_EQ(ToldTo(rig, "hook"), row.told) << row.why;
  }
}

TEST(Handover, ARunThatOnlyTheOtherCoreHeardIsNotMissed) {
  for (const bool handed : {true, false}) {
    Rig rig(WithReceivers("cron: '0 2 * * *', grace: 10m"));
    rig.Beat("a", "type=run-finished");
    rig.Save();
    rig.StallStore();
    Play(rig, "2h type=run-finished; 3h wait");
    const std::vector<Handover> parts = rig.core().HandOver();
    rig.Boot();
    if (handed) rig.core().TakeOver(parts.at(0), rig.now());
    rig.RunTo(4h);
    EXPECT_EQ(rig.Events(), handed ? "" : "3h10m heartbeat-stale");
  }
}

TEST(Handover, ASnapshotHasAllButHeartwatchsOwnTrouble) {
  Rig rig(WithReceivers("escalation: chat"));
  rig.StallStore();
  for (const char* id : {"gone", "heartwatch"}) rig.Beat(id, "status=failed");
  Play(rig, "0s status=failed; 1m wait");
  Must(rig.core().Archive("gone", rig.now()));
  const Core next(rig.core().config(), rig.core().TakeSnapshot(rig.now()), rig.wall());
  EXPECT_EQ(next.fleet().size(), 1U);
  EXPECT_EQ(next.incidents().OfAgent("heartwatch"), nullptr);
  EXPECT_TRUE(next.incidents().OfAgent("a")->AnyRecipient(&Recipient::knows));
}

// The copy is from the start, and its leader ends at `led_until`.
TEST(OldCopy, NoJobOwesWhatOnlyTheLeaderCouldHaveHeard) {
  const struct {
    const char* settings;
    const char* stored;
    Duration led_until;
    const char* events;
  } rows[] = {
      {"cron: '0 2 * * *', grace: 10m", "type=run-finished", 3h, "1d2h10m heartbeat-stale"},
      {"cron: '0 2 * * *', grace: 10m", "type=run-finished", 1h, "3h10m heartbeat-stale"},
      {"max_runtime: 1h", "type=run-started", 3h, "1d1h heartbeat-stale"},
      {"max_runtime: 1h", "type=run-started", 5s, "4h run-overdue"},
      {"threshold: 5m", "", 3h, "3h5m heartbeat-stale"},
  };
  for (const auto& row : rows) {
    Rig rig(WithReceivers(row.settings));
    rig.Beat("a", row.stored);
    rig.Save();
    rig.Kill();
    rig.RunTo(3h);
    rig.Boot();
    rig.core().AllowForOldCopy(kMidnight + row.led_until, rig.now());
    rig.RunTo(27h);
    EXPECT_EQ(rig.Events(), row.events) << row.settings;
  }
}

TEST(DeafFollower, IsAGapOnlyForAgentsThatHaveReportedThroughOne) {
  Rig rig(WithReceivers("threshold: 5m"));
  Heartbeat relayed;
  relayed.agent_id = "a";
  relayed.relayed = true;
  Must(rig.core().Report(relayed, rig.now()));
  for (const char* id : {"a", "direct"}) rig.Beat(id);
  for (Duration at = 1min; at <= 10min; at += 1min) {
    rig.RunTo(at);
    rig.Beat("well");
    rig.core().NotRelaying(rig.now() - 1min, rig.now());
  }
  rig.RunTo(16min);
  EXPECT_EQ(rig.Events("direct"), "5m heartbeat-stale");
  EXPECT_EQ(rig.Events(), "15m heartbeat-stale");
}

}  // namespace
}  // namespace heartwatch
