#include "evaluator/incidents/outlook.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

const Incident& IncidentOfA(Rig& rig) {
  return Existing(rig.core().incidents().OfAgent("a"), "one");
}

// What was foretold is compared with what the core then really sends.
TEST(NextPageOf, IsThePageThatComesNext) {
  const std::string by_day =
      "[{notify: chat}, {notify: oncall, during: office}, {after: 20h, notify: phone}]";
  const struct {
    std::string escalation;
    const char* script;
    bool comes;
  } rows[] = {
      {"ladder", "1m status=failed", true},
      {"ladder", "1m status=failed; 2h wait", true},
      {"ladder", "1m status=failed; 5m ack", true},
      {"ladder", "0s silence 3h; 1m status=failed", true},
      {"ladder", "1m status=failed; 5m silence 3h; 10m restart", true},
      {"[{after: 10m, notify: chat}]", "1m status=failed; 2m ack", true},
      {"[{notify: chat, repeat: 2h}, {after: 3h, notify: phone}]", "1m status=failed", true},
      {"[{notify: chat}]", "1m status=failed; 5m ack", true},
      {"[{notify: chat}]", "1m status=failed", false},
      {"[{notify: chat}]",
       "0s answer chat refused; 0s answer oncall refused; 0s answer phone refused; "
       "1m status=failed; 61s wait",
       true},
      {"[{notify: chat}]", "0s answer chat retry; 1m status=failed; 2m silence 1h; 9m wait", true},
      {"[{notify: chat}], max_degraded: 1s", "0s status=degraded; 1m silence 1h; 2m status=failed",
       true},
      {"[{notify: chat}]", "1m status=failed; 2m; 3m status=failed; 4m; 5m status=failed", true},
      {"[{notify: chat}]", "1m status=failed; 2m; 3m status=failed; 4m; 5m status=failed; 6m ack",
       true},
      {"[{notify: chat}], threshold: 5m, depends_on: host", "0s; 1m @host status=failed; 20m @host",
       true},
      {"ladder, threshold: 5m, depends_on: host", "0s; 1m @host status=failed; 2h @host", true},
      {"ladder, threshold: 5m, depends_on: host",
       "0s; 1m @host status=failed; 2h @host; 2h1m silence 1h", true},
      {"none", "1m status=failed; 5m ack", false},
      {by_day, "1m status=failed", true},
      {by_day, "1m status=failed; 10h wait", true},
      {by_day, "1m status=failed; 2m silence 19h", true},
  };
  for (const auto& [escalation, script, comes] : rows) {
    SCOPED_TRACE(escalation + ": " + script);
    const bool timed = Mentions(escalation, "threshold");
    Rig rig(WithReceivers((timed ? "escalation: " : "threshold: 10w, escalation: ") + escalation,
                          "hours: {office: {from: '09:00', until: '18:00'}}\n"
                          "agents: [{match: host, threshold: 10w}]\n"));
    Play(rig, script);
    Core& core = rig.core();
    const std::optional<NextPage> next =
        NextPageOf(IncidentOfA(rig), core.HoldOf(core.fleet().Get("a"), rig.now()), core.rotas(),
                   core.clock(), rig.now());
    EXPECT_EQ(next.has_value(), comes);
    const std::string foretold = !next
                                     ? ""
                                     : fmt::format("{} {} {}", FormatDuration(next->at - kMidnight),
                                                   next->receivers[0], next->reminder);

    const size_t sent = rig.attempts().size();
    rig.RunTo(72h);
    const auto later = std::span(rig.attempts()).subspan(sent);
    EXPECT_EQ(foretold,
              later.empty()
                  ? ""
                  : fmt::format("{} {} {}", FormatDuration(later[0].at), later[0].delivery.lane,
                                later[0].delivery.first().notice == Notice::kReminder));
  }
}

TEST(AddresseesOf, SaysHowEachPageFared) {
  const std::pair<const char*, const char*> rows[] = {
      {"1m status=failed; 2m restart", "chat delivered, phone delivered"},
      {"0s answer phone retry; 1m status=failed; 2m wait", "chat delivered, phone retrying"},
      {"0s answer phone refused; 1m status=failed; 2m restart", "chat delivered, phone refused"},
      {"0s answer phone refused; 1m status=failed; 2m answer phone delivered; 2h wait",
       "chat delivered, phone delivered"},
      {"0s answer phone retry; 1m status=failed; 2m silence 1h; 30m wait",
       "chat delivered, phone postponed"},
      {"0s silence 1h; 1m status=failed", ""},
  };
  for (const auto& [script, want] : rows) {
    Rig rig(WithReceivers(
        "threshold: 10w, escalation: [{notify: [chat, phone]}, {after: 1h, notify: phone}]"));
    Play(rig, script);
    std::vector<std::string> words;
    for (const Addressee& one : AddresseesOf(IncidentOfA(rig), rig.core().outbox())) {
      words.push_back(fmt::format("{} {}", one.receiver, Name(one.reach)));
    }
    EXPECT_EQ(Join(words, ", "), want) << script;
  }
}

TEST(Outbox, AReceiverFailsUntilItTakesAMessageOrIsChanged) {
  const std::string refused =
      "0s answer hook refused; 1m status=failed; 2m pause-agent; 9m restart";
  const std::pair<std::string, bool> rows[] = {
      {refused, true},
      {refused + "; 10m restart; 11m reload", true},
      {refused + "; 10m answer hook delivered; 11m status=failed; 12m restart", false},
      {refused + "; 10m reload 1/hook 1/mended; 11m restart", false},
  };
  for (const auto& [script, failing] : rows) {
    Rig rig(WithReceivers("threshold: 10w, escalation: [{notify: hook}]", kHook));
    Play(rig, script);
    EXPECT_EQ(rig.core().outbox().lanes().at("hook").failing(), failing) << script;
  }
}

TEST(Silences, TheSameMatchHasOneAndTheLatestDecidesItsEnd) {
  const std::string settings = "threshold: 10w, escalation: [{notify: chat}]";
  ExpectMessages({
      {"shortened", settings, "0s silence 8h a; 1m status=failed; 2m silence 10m a; 9h wait",
       "12m chat down"},
      {"lengthened", settings, "0s silence 1h a*; 1m status=failed; 2m silence 2h a*; 9h wait",
       "2h2m chat down"},

  });
}

}  // namespace
}  // namespace heartwatch
