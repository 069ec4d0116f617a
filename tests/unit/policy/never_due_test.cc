// An agent with no deadline puts kNever into every sum that starts from one. UBSan watches these.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "evaluator/policy/unheard.h"
#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

TEST(NeverDue, StaysSoHoweverLongHeartwatchIsAway) {
  Gaps gaps({}, 1h);
  gaps.Add(kMidnight + 1min, kMidnight + 2min);
  EXPECT_EQ(Deadline({kMidnight, kNever}, gaps), kNever);
}

TEST(NeverDue, IsNeverStaleWhateverElseHappens) {
  constexpr auto kSteps =
      Names("", "instance=1", "instance=2 status=failed", "status=degraded",
            "type=started boot_id=1", "type=started", "type=stopped", "type=run-started",
            "type=run-finished", "busy=true", "type=run-finished exit_code=1", "@parent", "@child",
            "restart", "pause 1m", "forward 1h", "back 1h", "silence 10m", "reload");
  const std::string yaml = WithReceivers("escalation: ladder", R"(
agents:
  - {id: a, cron: 0 0 31 2 *, scheduler: kubernetes, depends_on: parent, min_instances: 2,
     max_success_age: 20m, archive_after: 1h}
  - {id: child, depends_on: a}
)");
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    std::string script = "0s";
    for (size_t minute = 0; minute < 300;) {
      minute += 2 + random() % 20;
      script += fmt::format("; {}m {}", minute, kSteps[random() % kSteps.size()]);
    }
    Rig rig(yaml);
    Play(rig, script);
    EXPECT_FALSE(Mentions(rig.Events(), "heartbeat-stale")) << script;
  }
}

}  // namespace
}  // namespace heartwatch
