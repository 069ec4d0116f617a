// What is done in slices for a great many agents has the same result as if it were done at once.

#include <gtest/gtest.h>

#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

constexpr int kMoreThanASlice = Lane::kAgentsAtOnce + 10;

// All but the first are waiting for a digest, whose first slice has been taken.
void BeginDigest(Rig& rig) {
  BeatPods(rig, 0, kMoreThanASlice, "status=failed");
  rig.RunTo(29s);
  rig.Pause(1s);
  ASSERT_TRUE(rig.core().TakeDeliveries(rig.now()).empty());
}

TEST(MassOutage, ADigestThatIsPutTogetherInSlicesIsOneMessage) {
  Rig rig(WithReceivers("threshold: 1h, escalation: chat", "burst: 1"));
  BeginDigest(rig);
  rig.Beat("pod-1");                                     // In the slice that is taken.
  rig.Beat(fmt::format("pod-{}", kMoreThanASlice - 1));  // In the next.
  rig.Beat("late", "status=failed");
  rig.RunTo(5min);
  EXPECT_EQ(rig.Messages(),
            fmt::format("0s chat down; 30s chat down x{}; 1m chat down x2", kMoreThanASlice));
  EXPECT_PRED2(Mentions, rig.attempts().at(1).Text(),
               fmt::format("{} agents DOWN", kMoreThanASlice - 2));
  EXPECT_TRUE(Must(rig.store().Load()).notifications.empty());
}

TEST(MassOutage, ADigestGoesToTheReceiverThatItWasBegunFor) {
  Rig rig(WithReceivers("threshold: 1h, escalation: chat", "burst: 1"));
  BeginDigest(rig);
  rig.Reload("receivers: {chat: {type: webhook, url: 'http://127.0.0.1/hook'}}");
  rig.RunTo(31s);
  const Delivery& digest = rig.attempts().at(1).delivery;
  EXPECT_EQ(digest.members.size(), size_t{kMoreThanASlice - 1});
  EXPECT_EQ(digest.receiver->audience(), Audience::kPeople);
}

TEST(MassOutage, EveryAgentBehindACauseIsPagedIfItOutlastsIt) {
  constexpr int kPods = 5010;
  Rig rig(WithReceivers("threshold: 1m, escalation: chat",
                        "agents: [{match: 'pod-*', depends_on: host}, {id: host, threshold: 1h}]"));
  rig.Beat("host", "status=failed");
  BeatPods(rig, 0, kPods);
  rig.RunTo(2min);
  ASSERT_EQ(rig.Messages(), "0s chat down");
  rig.Beat("host");
  Play(rig, "2m10s-5m/10s @host");
  size_t members = 0;
  for (const Attempt& attempt : rig.attempts()) members += attempt.delivery.members.size();
  EXPECT_EQ(members, size_t{kPods + 2});
  EXPECT_EQ(rig.attempts().back().delivery.members.size(), size_t{kPods - 5}) << "all but a burst";
}

}  // namespace
}  // namespace heartwatch
