// A receiver's bad minute: refusals, poisoned messages, backlogs, and what holds a queued page.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

const std::string kOnlyHook = "defaults: {threshold: 1w}\nreceivers:\n" + kHook;
const std::string kMachines =
    kHook +
    "  duty: {type: pagerduty, routing_key: k, api_url: 'http://127.0.0.1/duty'}\n"
    "  alerts: {type: alertmanager, urls: ['http://127.0.0.1/alerts']}\n";

std::string To(std::string_view receiver) {
  return fmt::format("threshold: 1w, escalation: [{{notify: {}}}]", receiver);
}

std::optional<Duration> TakenAt(const Rig& rig, const std::string& agent) {
  for (const Attempt& attempt : rig.attempts()) {
    const auto about = [&](const PackedNotification& member) {
      return member->event.agent == agent;
    };
    if (attempt.result == Result::kDelivered &&
        std::ranges::any_of(attempt.delivery.members, about))
      return attempt.at;
  }
  return std::nullopt;
}

TEST(Refusal, IsTriedAgainAtASlowingPaceUntilSomeoneTakesThePage) {
  Rig rig(kOnlyHook);
  Play(rig, "0s answer hook refused; 0s status=failed; 40m answer hook delivered; 2h wait");
  std::vector<std::string> times;
  for (const Attempt& attempt : rig.attempts()) times.push_back(FormatDuration(attempt.at));
  EXPECT_EQ(Join(times, " "), "0s 5s 15s 35s 1m15s 2m35s 5m15s 10m35s 20m35s 30m35s 40m35s");

  ExpectMessages({
      {"not once another has taken it", To("[chat, oncall]"),
       "0s answer chat refused; 0s status=failed; 1h wait", "0s chat down refused; 0s oncall down"},
  });
}

TEST(Refusal, OfAWorseningIsTriedAgainToo) {
  Rig rig("receivers:\n" + kHook);
  Play(rig, "0s status=failed; 9m answer hook refused; 601s answer hook delivered; 1h wait");
  EXPECT_EQ(rig.Messages(), "0s hook down; 10m hook escalation refused; 10m5s hook escalation");
}

TEST(PagingTrouble, LastsWhileNobodyWillTakeThePageOfAnOpenIncident) {
  const std::pair<const char*, bool> rows[] = {
      {"0s answer hook refused; 0s status=failed; 1s answer hook delivered; 1m wait", false},
      {"0s answer hook refused; 0s status=failed; 10s wait", true},
      {"0s answer hook refused; 0s status=failed; 1m answer hook delivered; 2m wait", false},
      {"0s answer hook refused; 0s status=failed; 1m", false},
      {"0s answer hook refused; 0s status=failed; 1m ack", false},
      {"0s answer hook retry; 0s status=failed; 5m wait", false},
      {"0s answer hook retry; 0s status=failed; 6m restart; 7m wait", true},
  };
  for (const auto& [script, troubled] : rows) {
    Rig rig(kOnlyHook);
    Play(rig, script);
    EXPECT_EQ(rig.core().PagingTrouble().has_value(), troubled) << script;
  }
}

TEST(Poison, DelaysNoOtherPage) {
  for (const char* receiver : {"hook", "duty", "alerts", "chat"}) {
    Rig rig(WithReceivers(To(receiver), kMachines));
    rig.Poison(receiver, "pod-");
    BeatPods(rig, 0, 5, "status=failed");
    Play(rig, "65s status=failed; 66s wait");
    EXPECT_EQ(TakenAt(rig, "a"), 65s) << receiver;
  }
}

TEST(Poison, IsSplitOffAMergedMessage) {
  for (const char* receiver : {"alerts", "chat"}) {
    Rig rig(WithReceivers(To(receiver), kMachines + "burst: 1"));
    rig.Poison(receiver, "pod-7");
    BeatPods(rig, 0, 16, "status=failed");
    rig.RunTo(4min);
    for (int pod = 0; pod < 16; ++pod)
      EXPECT_EQ(TakenAt(rig, fmt::format("pod-{}", pod)).has_value(), pod != 7) << receiver << pod;
  }
}

TEST(Poison, FallsThroughThoughItsReceiverTakesOthers) {
  Rig rig(WithReceivers("threshold: 1w, escalation: ladder"));
  rig.Poison("chat", "a");
  Play(rig, "0s status=failed; 1m @b status=failed; 2m @b; 3m @c status=failed; 10m wait");
  EXPECT_EQ(TakenAt(rig, "a"), 5min);
}

TEST(OldNews, GoesAfterOpenPagesAndOnlyToThoseWhoNeedIt) {
  const std::pair<const char*, std::string> rows[] = {
      {"duty", "1m duty down"},
      {"alerts", "1m alerts down"},
      {"chat", "1m chat down; 1m chat down x6"},
      {"hook", "1m hook down" + Repeated("; 1m hook down", 3) + Repeated("; 1m hook recovered", 3)},
  };
  for (const auto& [receiver, want] : rows) {
    Rig rig(WithReceivers(To(receiver), kMachines));
    rig.Answer(receiver, Result::kRetry, 1min);
    BeatPods(rig, 0, 3, "status=failed");
    rig.RunTo(5s);
    BeatPods(rig, 0, 3);
    rig.Answer(receiver, Result::kDelivered);
    Play(rig, "10s status=failed; 90s wait");
    EXPECT_EQ(rig.Messages(), want);
    const auto taken = std::ranges::find(rig.attempts(), Result::kDelivered, &Attempt::result);
    EXPECT_EQ(taken->delivery.first().event.agent, "a") << receiver;
    EXPECT_EQ(rig.core().outbox().lanes().at(receiver).pending(), 0U);
  }
}

TEST(OldNews, RingsNoSirenAndLeavesNoAlertOpen) {
  ExpectMessages(
      {
          {"an emergency that is over", "escalation: [{notify: phone, urgency: emergency}]",
           "0s answer phone retry 1m; 0s status=failed; 5s; 6s answer phone delivered; 2m wait",
           "1m phone down x2"},
          {"a trigger that may have been taken", To("duty"),
           "0s answer duty retry 1m; 0s status=failed; 5s restart; 6s; 6s answer duty delivered; "
           "2m wait",
           "1m5s duty recovered"},
      },
      kMachines);
}

TEST(QueuedPage, IsPostponedByWhatHoldsItWhenItsTurnComes) {
  const std::string stuck = "0s answer {0} retry 1m; 0s status=failed; 1s answer {0} delivered;";
  const struct {
    const char* receiver;
    const char* then;
    const char* want;
  } rows[] = {
      {"chat", "5s silence 10m; 1h wait", "10m5s chat down"},
      {"chat", "5s silence 10m; 2m restart; 3m reload; 1h wait", "10m5s chat down"},
      {"chat", "5s ack; 25h wait", "1d5s chat down"},
      {"duty", "5s ack; 25h wait", "1d5s duty down"},
      {"chat", "5s silence 10m; 5m; 1h wait", ""},
      {"hook", "5s ack; 5m; 1h wait", ""},
  };
  for (const auto& row : rows) {
    Rig rig(WithReceivers(To(row.receiver), kMachines));
    Play(rig, Replace(stuck, "{0}", row.receiver) + row.then);
    EXPECT_EQ(rig.Messages(), row.want) << row.then;
  }
}

TEST(QueuedPage, ForAnAgentBehindACauseOutlastsASilenceAndAReload) {
  for (const std::string verb : {"wait", "reload", "restart"}) {
    Rig rig(WithReceivers("escalation: [{notify: oncall}], threshold: 2m",
                          "agents: [{id: host, escalation: chat}, {id: a, depends_on: host}]"));
    Play(rig,
         "0s @host,a; 0s answer chat retry 1m; 0s answer oncall retry 1m; 130s silence 10m *;"
         "130s answer chat delivered; 130s answer oncall delivered; 5m " +
             verb + "; 1h wait");
    EXPECT_EQ(rig.Messages(), "12m10s chat down; 12m10s oncall down") << verb;
  }
}

TEST(QueuedPage, IsLeftOutOfTheNextDigest) {
  Rig rig(WithReceivers(To("chat"), "burst: 1"));
  BeatPods(rig, 0, 10, "status=failed");
  Play(rig, "5s silence 1h pod-[1-7]; 2h wait");
  EXPECT_EQ(rig.Messages(), "0s chat down; 30s chat down x2; 1h5s chat down; 1h35s chat down x6");
}

TEST(DeadReceiver, KeepsEveryOpenPageAndABoundedHistory) {
  Rig rig(kOnlyHook);
  rig.Answer("hook", Result::kRetry, 1h);
  Play(rig, "0s status=failed");
  BeatPods(rig, 0, 6000, "status=failed");
  BeatPods(rig, 0, 6000);
  const Lane& lane = rig.core().outbox().lanes().at("hook");
  EXPECT_EQ(lane.pending(), 10'001U);
  EXPECT_EQ(lane.dropped(), 2000);
  EXPECT_TRUE(lane.HoldsPage("a") && lane.HoldsPage("pod-5999") && !lane.Holds("pod-0"));
}

TEST(Receipt, AcknowledgesWhatItsMessagePaged) {
  Rig rig(WithReceivers(
      "threshold: 1w, escalation: [{notify: phone, urgency: emergency}, {after: 1h, notify: chat}]",
      "burst: 1"));
  rig.Beat("first", "status=failed");
  Play(rig, "0s @a,b status=failed; 10m restart");
  rig.AcknowledgeOnPhone(1);
  rig.RunTo(61min);
  EXPECT_EQ(rig.Events("a"), "0s failed; 10m5s acknowledged");
  EXPECT_EQ(rig.Events("b"), rig.Events("a"));
  EXPECT_EQ(rig.AttemptsAt("chat").size(), 1U) << "for the first, which had a message of its own";
}

}  // namespace
}  // namespace heartwatch
