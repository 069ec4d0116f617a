#include <gtest/gtest.h>

#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

// These agents report a failure and then nothing, which must not get worse within a test.
const std::string kPatient = "threshold: 1w, escalation: ";
const std::string kLadder = kPatient + "ladder";
const std::string kSiren = "escalation: [{notify: phone, urgency: emergency}]";
const std::string kNagging = kPatient + "[{notify: chat, repeat: 1h}]";

TEST(Escalation, WalksItsSteps) {
  const std::string late = kPatient + "[{after: 5m, notify: chat}]";
  ExpectMessages({
      {"everyone at once by default", "", "0s status=failed",
       "0s chat down; 0s oncall down; 0s phone down"},
      {"a moment before a step", kLadder, "0s status=failed; 59m59s999ms",
       "0s chat down; 59m59s999ms chat recovered"},
      {"each step once", kLadder, "0s status=failed; 9h wait",
       "0s chat down; 1h oncall escalation loud; 4h phone escalation emergency"},
      {"a late first step", late, "0s status=failed; 1h wait", "5m chat down"},
      {"nobody told, no recovery", late, "0s status=failed; 4m", ""},
      {"reminders until the next step",
       kPatient + "[{notify: chat, repeat: 20m}, {after: 1h, notify: oncall}]",
       "0s status=failed; 3h wait",
       "0s chat down; 20m chat reminder; 40m chat reminder; 1h oncall escalation"},
      {"one recovery for two steps", "escalation: [{notify: chat}, {after: 1m, notify: chat}]",
       "0s status=failed; 2m", "0s chat down; 1m chat escalation; 2m chat recovered"},
      {"missed reminders are not made up for", kNagging,
       "0s status=failed; 1m kill; 210m boot; 4h wait", "0s chat down; 3h45m chat reminder"},
      {"a new incident starts from the top", kLadder,
       "0s status=failed; 50m; 55m status=failed; 2h wait",
       "0s chat down; 50m chat recovered; 55m chat down; 1h55m oncall escalation loud"},
  });
}

TEST(Escalation, AnOpenIncidentTakesTheStepsOfAReload) {
  Rig rig(WithReceivers(kLadder));
  Play(rig, "0s status=failed; 1m wait");
  rig.Reload(WithReceivers(kPatient + "[{notify: phone}]"));
  rig.RunTo(2h);
  EXPECT_EQ(rig.Messages(), "0s chat down; 1m phone down handed-over");
}

TEST(Escalation, FallsThroughAStepThatNobodyTakes) {
  const std::string pair = kPatient + "[{notify: [chat, phone]}, {after: 1h, notify: oncall}]";
  ExpectMessages({
      {"refused", kLadder, "0s answer chat refused; 0s status=failed; 1m",
       "0s chat down refused; 0s oncall escalation loud; 1m oncall recovered"},
      {"nearly five minutes", kLadder, "0s answer chat retry; 0s status=failed; 4m59s999ms wait",
       ""},
      {"five minutes", kLadder, "0s answer chat retry; 0s status=failed; 10m wait",
       "5m oncall escalation loud"},
      {"taken in time", kLadder,
       "0s answer chat retry; 0s status=failed; 4m answer chat delivered; 30m wait",
       "4m3s chat down"},
      {"one receiver is enough", pair, "0s answer chat refused; 0s status=failed; 30m wait",
       "0s chat down refused; 0s phone down"},
      {"one refuses and one is dead", pair,
       "0s answer chat refused; 0s answer phone retry; 0s status=failed; 30m wait",
       "0s chat down refused; 5s chat down refused; 15s chat down refused; 35s chat down refused; "
       "1m15s chat down refused; 2m35s chat down refused; 5m oncall escalation"},
      {"after the last step, everyone else", kPatient + "chat",
       "0s answer chat retry; 0s status=failed; 1h wait",
       "5m oncall escalation; 5m phone escalation"},
      {"time away is not the receiver's", kLadder,
       "0s answer chat retry; 0s status=failed; 1m pause 20m; 30m wait",
       "25m oncall escalation loud"},
  });
  ExpectMessages({{"a ticket is not a page taken",
                   kPatient + "[{notify: [chat, tickets]}, {after: 1h, notify: oncall}]",
                   "0s answer chat retry; 0s status=failed; 30m wait",
                   "0s tickets down; 5m oncall escalation"}},
                 kTickets);
}

TEST(Escalation, APageThatNobodyTookIsSentAgainAtOnceAfterAReload) {
  const std::string refused = "0s answer chat refused; 0s status=failed; 1s answer chat delivered;";
  const std::pair<const char*, const char*> rows[] = {
      {"2s reload; 3m reload", "; 2s chat down"},
      {"2s restart; 3m restart", "; 2s chat down"},
      {"2s; 3m reload", ""},
  };
  for (const auto& [then, want] : rows) {
    Rig rig("receivers: {chat: {type: discord, url: 'http://127.0.0.1/chat'}}");
    Play(rig, refused + then);
    EXPECT_EQ(rig.Messages(), std::string("0s chat down refused") + want) << then;
  }
}

TEST(Acknowledging, HoldsStepsAndRemindersForAckTimeout) {
  ExpectMessages({
      {"a moment before the timeout", kLadder, "0s status=failed; 30m ack; 1d29m59s999ms wait",
       "0s chat down; 30m chat acknowledged"},
      {"a reminder, then the steps resume", kLadder, "0s status=failed; 30m ack; 26h wait",
       "0s chat down; 30m chat acknowledged; 1d30m chat reminder; 1d1h oncall escalation loud"},
      {"the recovery still goes out", kLadder, "0s status=failed; 1m ack; 2h",
       "0s chat down; 1m chat acknowledged; 2h chat recovered"},
      {"for one incident only", kLadder, "0s status=failed; 1m ack; 2m; 3m status=failed; 2h wait",
       "0s chat down; 1m chat acknowledged; 2m chat recovered; 3m chat down; 1h3m oncall "
       "escalation loud"},
      {"stops an emergency, once", kSiren, "0s status=failed; 1m restart; 2m ack; 3m",
       "0s phone down emergency; 2m phone cancel; 2m phone acknowledged; 3m phone recovered"},
      {"and one that was still queued never rings", kSiren,
       "0s answer phone retry 1m; 0s status=failed; 1s ack; 2s answer phone delivered; 5m wait",
       ""},
  });
  ExpectMessages(
      {{"a second one does not extend it", kNagging,
        "0s status=failed; 10m ack; 20m restart; 1h ack; 190m wait",
        "0s chat down; 10m chat acknowledged; 2h10m chat reminder; 3h10m chat reminder"}},
      "ack_timeout: 2h");
}

TEST(Acknowledging, NeedsAnIncidentAndIsOneEvent) {
  Rig rig("");
  EXPECT_TRUE(absl::IsNotFound(rig.core().Acknowledge("a", "", "", rig.now())));
  rig.Beat("a");
  EXPECT_TRUE(absl::IsFailedPrecondition(rig.core().Acknowledge("a", "", "", rig.now())));
  Play(rig, "11m ack; 12m ack");
  EXPECT_EQ(rig.Events(), "10m heartbeat-stale; 11m acknowledged");
}

TEST(Silence, PostponesPaging) {
  ExpectMessages({
      {"a moment before its end", kLadder, "0s silence 2h; 1m status=failed; 1h59m59s999ms wait",
       ""},
      {"steps keep their spacing", kLadder, "0s silence 2h; 1m status=failed; 7h wait",
       "2h chat down; 3h oncall escalation loud; 6h phone escalation emergency"},
      {"in mid-incident", kLadder, "0s status=failed; 30m silence 2h; 6h wait",
       "0s chat down; 2h30m oncall escalation loud; 5h30m phone escalation emergency"},
      {"over before it ends", kLadder, "0s silence 2h; 1m status=failed; 1h; 3h wait", ""},
      {"but not a recovery", kLadder, "0s status=failed; 1m silence 2h; 90m",
       "0s chat down; 1h30m chat recovered"},
      {"the later of two", kLadder,
       "0s silence 20m a*; 0s silence 10m a; 1m status=failed; 1h wait", "20m chat down"},
      {"across a restart", kLadder, "0s silence 20m; 1m status=failed; 2m restart; 1h wait",
       "20m chat down"},
      {"reminders too", kNagging, "0s status=failed; 1m silence 3h; 4h wait",
       "0s chat down; 3h1m chat reminder"},
  });
}

TEST(Silence, CoversWhatItMatchesUntilItIsLifted) {
  Rig rig(WithReceivers(kPatient + "chat"));
  const int64_t silence = rig.AddSilence("[ab]*", 1h);
  rig.Beat("c", "status=failed");
  Play(rig, "1m status=failed; 5m wait");
  EXPECT_EQ(rig.Events(), "1m failed");
  Must(rig.core().RemoveSilence(silence, rig.now()));
  EXPECT_TRUE(absl::IsNotFound(rig.core().RemoveSilence(silence, rig.now())));
  rig.RunTo(2h);
  EXPECT_EQ(rig.Messages(), "0s chat down; 5m chat down");
}

TEST(Maintenance, PostponesPagingWithinItsWindow) {
  const std::string chat = kPatient + "chat";
  ExpectMessages(
      {
          {"a moment before", chat, "1h59m59s999ms status=failed", "1h59m59s999ms chat down"},
          {"as it opens", chat, "2h status=failed; 3h wait", "2h30m chat down"},
          {"its last moment", chat, "2h29m59s999ms status=failed; 3h wait", "2h30m chat down"},
          {"back in time", chat, "2h status=failed; 2h29m; 2h35m wait", ""},
          {"the next day", chat, "26h status=failed; 27h wait", "1d2h30m chat down"},
          {"another agent's", chat, "5h status=failed", "5h chat down"},
      },
      "maintenance:\n"
      "  - {match: 'a*', cron: '0 3 * * *', timezone: Europe/Oslo, duration: 30m}\n"
      "  - {match: b, cron: '0 5 * * *', duration: 30m}");
}

TEST(Flapping, IsAnnouncedOnceAndEndsAfterFifteenSteadyMinutes) {
  const std::pair<const char*, const char*> rows[] = {
      {"1h status=failed", "1h chat down"},
      {"59m59s999ms status=failed", "59m59s999ms chat down flapping"},
      {"4m status=failed; 5m; 19m59s999ms wait", "4m chat down flapping"},
      {"4m status=failed; 5m; 6m restart; 2h wait", "4m chat down flapping; 20m chat recovered"},
      {"4m status=failed; 5m; 6m status=failed; 20m59s999ms wait", "4m chat down flapping"},
      {"4m status=failed; 5m; 6m status=failed; 30m",
       "4m chat down flapping; 21m chat reminder; 30m chat recovered"},
      {"4m-1h/10m status=failed; 5m-1h/10m; 66m status=failed",
       "4m chat down flapping; 1h6m oncall escalation loud"},
  };
  for (const auto& [then, want] : rows) {
    Rig rig(WithReceivers(kLadder));
    Play(rig, std::string("0s-2m/2m status=failed; 1m-3m/2m;") + then);
    EXPECT_EQ(
        rig.Messages(),
        std::string("0s chat down; 1m chat recovered; 2m chat down; 3m chat recovered; ") + want);
  }
}

TEST(Archiving, ResolvesAtMachinesAndStopsAnEmergency) {
  ExpectMessages(
      {
          {"on request", "escalation: [{notify: [chat, hook]}]", "0s status=failed; 1m archive",
           "0s chat down; 0s hook down; 1m hook archived"},
          {"while it rings", kSiren, "0s status=failed; 1m archive",
           "0s phone down emergency; 1m phone cancel"},
          {"not before the last step",
           "archive_after: 20m, escalation: [{notify: hook}, {after: 1h, notify: chat}]",
           "0s; 3h wait", "10m hook down; 1h10m chat escalation; 1h30m hook archived"},
          {"nor before a slow receiver has had it for as long",
           "archive_after: 20m, escalation: [{notify: [hook, chat]}]",
           "0s; 0s answer chat retry 10m; 15m answer chat delivered; 3h wait",
           "10m hook down; 20m chat down; 40m hook archived"},
          {"nor during a silence", "archive_after: 20m, escalation: chat",
           "0s; 0s silence 1h; 3h wait", "1h chat down"},
      },
      kHook);
}

TEST(Tenants, HearOfAWorseningBeforeTheFirstStep) {
  Rig rig(WithReceivers("escalation: [{after: 1h, notify: chat}]",
                        "tenants: {acme: {agents: a, notify: oncall}}"));
  Play(rig, "0s status=failed; 1h wait");
  EXPECT_EQ(rig.Messages(), "0s oncall down; 10m oncall escalation; 1h chat down");
}

TEST(Tenants, HearOfTheirOwnAgentsAndSilenceNoSharedOne) {
  Rig rig(WithReceivers("", R"(tenants:
  acme: {agents: [a, b], notify: [oncall]}
  zenith: {agents: [a], notify: [phone]})"));
  rig.AddSilence("*", 1h, "acme");
  rig.Beat("b", "status=failed");
  Play(rig, "1m status=failed; 2m; 3m archive; 2h wait");
  EXPECT_EQ(rig.Events(), "1m failed; 2m up; 3m archived");
  EXPECT_EQ(rig.Messages(),
            "1m chat down; 1m oncall down; 1m phone down; "
            "2m chat recovered; 2m oncall recovered; 2m phone recovered; "
            "1h chat down; 1h oncall down");
}

TEST(FallBack, PutsOffTheNextReminder) {
  Rig rig(WithReceivers("threshold: 10w, escalation: [{notify: chat, repeat: 20m}]"));
  Play(rig, "0s answer chat retry; 0s status=failed; 10m answer chat refused; 24m wait");
  EXPECT_EQ(rig.AttemptsAt("phone").size(), 1U);
  Play(rig, "26m wait");
  EXPECT_EQ(rig.AttemptsAt("phone").size(), 2U);
}

}  // namespace
}  // namespace heartwatch
