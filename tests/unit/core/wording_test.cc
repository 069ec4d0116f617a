#include <gtest/gtest.h>

#include "evaluator/notify/message.h"
#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

std::vector<std::string> TextsTo(const std::string& receiver, const std::string& settings,
                                 const char* script, std::string_view yaml = "") {
  Rig rig(WithReceivers(settings, yaml));
  Play(rig, script);
  std::vector<std::string> texts;
  for (const Attempt& attempt : rig.AttemptsAt(receiver)) texts.push_back(attempt.Text());
  return texts;
}

TEST(Wording, AMissedRunIsHeadedAsOne) {
  const char* const script = "0s type=run-finished; 3h type=run-finished; 3h5m wait";
  const auto by_cron = TextsTo("chat", "escalation: chat, cron: '0 * * * *'", script);
  EXPECT_PRED2(Mentions, by_cron.at(0), "**Run MISSED**: `a` missed the run expected at");
  EXPECT_PRED2(Mentions, by_cron.at(1), "it has run again");
  EXPECT_PRED2(Mentions, TextsTo("chat", "escalation: chat, interval: 1h", script).at(0),
               "**Run MISSED**: `a` has not reported a run in **2h**");
  EXPECT_PRED2(Mentions, TextsTo("chat", "escalation: chat, interval: 1h", "0s; 3h wait").at(0),
               "**Agent DOWN**: `a` has not sent a heartbeat");
}

TEST(Wording, ADigestCountsMissedRunsApart) {
  const auto texts =
      TextsTo("chat", "escalation: chat, cron: '0 * * * *'",
              "0s @a,b,c,d,e,f,g,h,i,j type=run-finished; 0s-130m/5m @z type=run-finished");
  EXPECT_PRED2(Mentions, texts.at(texts.size() - 1), "agents MISSED A RUN**\n");
}

TEST(Wording, OnlyALaterStepIsAnEscalation) {
  const std::string steps =
      "escalation: [{notify: [chat]}, {notify: [oncall]}, {after: 1h, notify: [phone]}]";
  for (const char* script :
       {"0s status=failed; 5m wait", "0s silence 5m; 0s status=failed; 6m wait"})
    EXPECT_FALSE(Mentions(TextsTo("oncall", steps, script).at(0), "Escalated")) << script;
  EXPECT_PRED2(Mentions, TextsTo("phone", steps, "0s-1h/5m status=failed").at(0),
               "Escalated after 1h.");
}

TEST(Wording, APageHasTheNameAndTheDescriptionAsText) {
  const std::string about =
      "agents: [{id: a, name: '*Night* @everyone', description: \"# Bills\\n[x](y)\"}]\n";
  const std::string page = TextsTo("chat", "escalation: chat", "0s status=failed", about).at(0);
  EXPECT_PRED2(Mentions, page, "`a` (\\*Night\\* @\u200Beveryone) reports");
  EXPECT_PRED2(Mentions, page, "\n\\# Bills \\[x\\](y)");
}

TEST(Wording, ALongNameAndDescriptionLeaveRoomForTheLink) {
  const std::string text = Repeated("_", 900);
  Rig rig(WithReceivers("escalation: chat",
                        "agents: [{id: a, name: " + text + ", description: " + text + "}]\n"));
  Play(rig, "0s status=failed");
  const std::string page = MessageText(rig.AttemptsAt("chat").at(0).delivery,
                                       {Dialect::kMarkdown, 250, "", "http://127.0.0.1/ack"});
  EXPECT_PRED2(Mentions, page, "reports that it has **failed**");
  EXPECT_TRUE(page.ends_with("<http://127.0.0.1/ack>")) << page;
}

TEST(Wording, ThePodHintIsOnlyForWhatMayBeAPod) {
  const struct {
    const char *settings, *yaml, *script;
    bool shown;
  } rows[] = {
      {"", "", "0s; 10m wait", true},
      {"", "agents: [{id: b, depends_on: [a], threshold: 1d}]\n", "0s; 10m wait", false},
      {", hint: off", "", "0s; 10m wait", false},
      {", hint: off", "", "0s-2m/1m type=started", false},
  };
  for (const auto& [settings, yaml, script, shown] : rows) {
    const std::string page =
        TextsTo("chat", std::string("escalation: chat") + settings, script, yaml).at(0);
    EXPECT_EQ(Mentions(page, "CrashLoopBackOff"), shown) << page;
    EXPECT_FALSE(page.ends_with("off")) << page;
  }
}

}  // namespace
}  // namespace heartwatch
