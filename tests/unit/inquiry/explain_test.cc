#include <gtest/gtest.h>

#include "evaluator/inquiry/story.h"
#include "tests/unit/inquiry/asking.h"

namespace heartwatch {
namespace {

// All its sentences, on one line. `at` counts from the start, which is a Tuesday's midnight.
std::string Explained(Rig& rig, const std::string& id, std::optional<Duration> at = std::nullopt,
                      const std::string& tenant = "") {
  Question question{id, at ? std::optional(kMidnight + *at) : std::nullopt, std::nullopt};
  if (const Agent* agent = rig.core().fleet().Find(id))
    question.excerpt = ExcerptOf(*agent, rig.core(), rig.now(), ReaderOf(tenant));
  const AgentStory story = Must(Explain(question, ViewerOf(rig, tenant), StoreOf(rig)));
  std::string text = story.summary;
  for (const AgentStory::Part& part : story.parts) text += " " + Join(part.sentences, " ");
  return Replace(Replace(text, " UTC", ""), "Tue 5 Jan ", "");
}

struct Telling {
  const char* settings;
  const char* script;
  std::optional<Duration> at;
  std::vector<const char*> says;
};

void ExpectTold(std::initializer_list<Telling> rows, std::string_view yaml = "") {
  for (const Telling& row : rows) {
    Rig rig(WithReceivers(row.settings, yaml));
    Play(rig, row.script);
    const std::string text = Explained(rig, "a", row.at);
    for (const char* part : row.says) EXPECT_PRED2(Mentions, text, part) << row.script;
  }
}

TEST(Explain, SaysWhyThereWasAPageAndWhatComesNext) {
  ExpectTold({
      {"escalation: ladder",
       "0s; 30m wait",
       {},
       {"`a` is down: it has not sent a heartbeat in 30m. `chat` was paged.",
        "It went down on 00:10, because nothing had come since 00:00.",
        "On 00:10, `chat` got the page.", "On 01:10, `oncall` would get a further page loudly.",
        "On 04:10, `phone` would get a further page as an emergency. No other page would follow."}},
      {"escalation: chat",
       "0s; 1m wait",
       {},
       {"`a` is up", "It would go down on 00:10. On 00:10, `chat` would get the page."}},
      {"escalation: [{notify: chat, repeat: 1h}]",
       "0s; 30m wait",
       {},
       {"On 01:10, `chat` would get a reminder. More would follow, from 02:10 on."}},
      {"escalation: chat",
       "0s; 20m ack; 25m; 25m-2h/5m",
       15min,
       {"On 00:15, `a` was down. `chat` was paged.", "Somebody acknowledged it on 00:20.",
        "It recovered on 00:25, after 15m."}},
  });
}

TEST(Explain, PromisesNoQuietBeyondWhatItHasFollowed) {
  ExpectTold({{"escalation: [{notify: rota}]",
               "0s; 30m wait",
               {},
               {"paged, as far as this forecast looks, which is to Tue 9 Feb"}}},
             "rotations: {rota: {members: [chat, phone], every: 10w, from: '2026-12-20 09:00'}}");
}

TEST(Explain, SaysWhyThereWasNone) {
  ExpectTold({
      {"escalation: chat",
       "0s silence 1h; 1m status=failed; 2m; 2m-2h/5m",
       90s,
       {"was down. Nobody was paged.", "From 00:01 until 00:02: a silence."}},
      {"escalation: [{after: 10m, notify: chat}]",
       "0s status=failed; 2m",
       1min,
       {"Nobody was paged. Its route is now to `chat` after 10m."}},
      {"escalation: [{notify: chat}]",
       "0s answer chat retry; 0s status=failed; 1m wait",
       {},
       {"the page was queued for `chat`, and it has not arrived yet"}},
      {"escalation: chat",
       "0s answer chat refused; 0s status=failed; 2s wait",
       {},
       {"`chat` refused the page"}},
      {"max_failed_runs: 2, interval: 1d",
       "1m type=run-finished exit_code=3; 1h wait",
       5min,
       {"was not down", "2 runs in a row may fail", "A run failed on 00:01, with exit code 3."}},
      {"",
       "0s; 1m pause-agent a manual; 1h resume; 61m wait",
       30min,
       {"was not watched: it was paused on 00:01."}},
      {"",
       "0s; 1m pause-agent a manual; 1h wait",
       {},
       {"has been paused since 00:01, until it is resumed by hand.", "would page nobody"}},
      {"kind: scale-to-zero",
       "0s; 1h wait",
       {},
       {"counts only while it is busy", "would page nobody"}},
      {"",
       "0s; 1m kill; 30m boot; 31m wait",
       {},
       {"heartwatch was not listening from 00:0", "It would go down on 00:40."}},
      {"", "0s; 1m archive; 2m wait", {}, {"`a` was archived on 00:01"}},
      {"", "0s @b", {}, {"heartwatch does not know `a`"}},
      {"escalation: chat",
       "0s status=failed; 1m; 2m status=failed; 3m; 4m status=failed; 5m; 6m status=failed; 7m; "
       "7m-1h/5m",
       6min + 30s,
       {"was flapping.", "went down 1 more time within the same incident"}},
  });
}

TEST(Explain, ListsNoHoldThatEndedAsItBegan) {
  for (const std::string recovery : {"1m", "61s"}) {
    Rig rig(WithReceivers("escalation: chat"));
    Play(rig, "0s silence 1h; 1m status=failed; " + recovery + "; 2m wait");
    const std::string text = Explained(rig, "a", 1min);
    EXPECT_EQ(Mentions(text, ": a silence."), recovery != "1m") << text;
  }
}

TEST(Explain, TellsOfACauseButOnlyToThoseWhoSeeIt) {
  Rig rig(WithReceivers("escalation: chat", R"(
agents: [{match: acme-app, depends_on: [gateway]}]
tenants: {acme: {agents: [acme-*]}})"));
  Play(rig, "0s @gateway,acme-app; 20m wait");
  for (const std::optional<Duration> at :
       {std::optional<Duration>(), std::optional<Duration>(15min)}) {
    const std::string whole = Explained(rig, "acme-app", at);
    EXPECT_PRED2(Mentions, whole, "`chat` got the page of `gateway`");
    EXPECT_FALSE(Mentions(Explained(rig, "acme-app", at, "acme"), "gateway"));
    if (!at) {
      EXPECT_PRED2(Mentions, whole, "the outage of `gateway`, whose pages stand for it");
      Play(rig, "21m @gateway,acme-app");
    }
  }
}

TEST(Explain, SaysWhoWouldBeWokenAtATimeToCome) {
  ExpectTold(
      {
          {"escalation: [{notify: rota}]",
           "0s",
           15h,
           {"failed on 15:00, `oncall` would be paged at once."}},
          {"escalation: [{notify: rota}]",
           "0s; 0s cover rota phone 14h 16h",
           15h,
           {"`phone` would be paged"}},
          {"escalation: [{notify: chat, during: day}]",
           "0s status=failed",
           3h,
           {"`chat` would be paged after 6h."}},
          {"escalation: chat", "0s; 0s plan 2h 4h", 3h, {"after 1h.", "until 04:00: a silence."}},
          {"escalation: chat",
           "0s; 0s pause-agent a manual",
           3h,
           {"nobody would be paged, as it is paused"}},
          {"escalation: chat, except: [off]",
           "0s",
           30h,
           {"`off` gives it time off", "paged at once"}},
      },
      R"(
calendars: {off: {dates: [2027-01-06]}}
hours: {day: {from: '09:00', until: '18:00'}}
rotations: {rota: {members: [chat, oncall, phone], every: 10h, from: 2027-01-05}})");
}

TEST(Explain, ChangesNothing) {
  Rig asked(WithReceivers("escalation: ladder"));
  Rig left_alone(WithReceivers("escalation: ladder"));
  for (Rig* rig : {&asked, &left_alone}) Play(*rig, "0s; 30m wait");
  for (const Duration at : {15min, 600min}) Explained(asked, "a", at);
  Explained(asked, "a");
  for (Rig* rig : {&asked, &left_alone}) Play(*rig, "5h");
  EXPECT_EQ(asked.Messages(), left_alone.Messages());
}

}  // namespace
}  // namespace heartwatch
