#include <gtest/gtest.h>

#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

std::string Tested(const std::string& url = "http://chat.invalid") {
  return "receivers: {chat: {type: discord, url: '" + url +
         "', test_every: 1h}}\n"
         "defaults: {kind: scale-to-zero}";
}

std::string TestTimes(const Rig& rig) {
  std::vector<std::string> times;
  for (const Attempt& attempt : rig.attempts()) {
    if (attempt.delivery.first().quiet) times.push_back(FormatDuration(attempt.at));
  }
  return Join(times, " ");
}

TEST(ReceiverTests, GoToOneThatHasTakenNothingHoweverOftenHeartwatchRestarts) {
  Rig rig(Tested());
  for (Duration at = 25min; at < 5h; at += 25min) {
    rig.RunTo(at);
    if (at == 150min) rig.Beat("a", "status=failed");
    if (at == 175min) rig.Beat("a");
    rig.RunTo(at + 1s);
    rig.Save();
    rig.Kill();
    rig.Boot();
  }
  EXPECT_EQ(TestTimes(rig), "1h 2h 3h55m");
}

TEST(ReceiverTests, AreTroubleOnceRefusedOrFailedForFiveMinutes) {
  for (const auto& [result, from] :
       {std::pair<Result, Duration>{Result::kRefused, 1h}, {Result::kRetry, 1h + 5min}}) {
    Rig rig(Tested());
    const auto in_trouble = [&](Duration at) {
      rig.RunTo(at);
      return rig.core().LesserTrouble(rig.now()).has_value();
    };
    rig.Answer("chat", result);
    EXPECT_FALSE(in_trouble(from - 1s));
    EXPECT_TRUE(in_trouble(from));
    rig.Save();
    rig.Kill();
    rig.Boot();
    EXPECT_TRUE(in_trouble(from + 1min));
    rig.Answer("chat", Result::kDelivered);
    rig.Reload(Tested("http://mended.invalid"));
    EXPECT_FALSE(in_trouble(from + 1min + 1s));
  }
}

TEST(ReceiverTests, OneThatFailsHoldsUpNoPage) {
  Rig rig(Tested());
  rig.Answer("chat", Result::kRetry);
  rig.RunTo(1h + 30s);
  rig.Answer("chat", Result::kDelivered);
  rig.Beat("a", "status=failed");
  rig.RunTo(1h + 31s);
  EXPECT_EQ(rig.Messages(), "1h30s chat down");
}

// Failures that come a few at a time renew the burst again and again.
TEST(Quota, TeamsGetsEveryPageAndNeverMoreThanItPosts) {
  for (const Duration pause : {1s, 7s, 31s, 36s}) {
    Rig rig(
        "receivers: {teams: {type: teams, url: 'http://teams.invalid'}}\n"
        "defaults: {kind: scale-to-zero}");
    std::map<std::string, Duration> unheard;
    for (Duration at = 0s; at < 12min; at += pause) {
      rig.RunTo(at);
      for (int count = 0; count < 5; ++count) {
        const std::string id = std::to_string(unheard.size());
        unheard[id] = at;
        rig.Beat(id, "status=failed");
      }
    }
    rig.RunTo(15min);
    const std::vector<Attempt>& posts = rig.attempts();
    for (size_t index = 0; index < posts.size(); ++index) {
      EXPECT_TRUE(index < 24 || posts[index].at - posts[index - 24].at > 300s);
      for (const PackedNotification& member : posts[index].delivery.members)
        EXPECT_LE(posts[index].at - unheard.extract(member->event.agent).mapped(), 32s);
    }
    EXPECT_EQ(unheard.size(), 0U);
  }
}

}  // namespace
}  // namespace heartwatch
