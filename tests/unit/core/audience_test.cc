#include <fmt/core.h>
#include <gtest/gtest.h>

#include "evaluator/load/load.h"
#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

// Webhooks named for whose they are, and `rest`.
std::string WithHooks(std::string_view rest) {
  std::string yaml = "receivers:\n";
  for (const char* name : {"ops", "spare", "a1", "a2", "b1"})
    yaml += fmt::format("  {0}: {{type: webhook, url: 'http://127.0.0.1/{0}'}}\n", name);
  return yaml + std::string(rest);
}

// Who has taken a page, in order, each once.
std::string Takers(const Rig& rig) {
  std::vector<std::string> names;
  for (const Attempt& attempt : rig.attempts()) {
    if (attempt.result == Result::kDelivered && IsPage(attempt.delivery.first().notice))
      AddMissing({attempt.delivery.lane}, names);
  }
  return Join(names, " ");
}

const std::string kTwoTeams = R"(
self: {escalation: [{notify: ops}]}
tenants:
  a: {receivers: [a2], escalation: [{notify: a1}], agents: [both]}
  b: {receivers: [b1], agents: [both]}
)";

TEST(Audience, OfAnAgentThatNothingRoutesIsWhoeverMaySeeIt) {
  const std::pair<const char*, const char*> rows[] = {
      {"a::x", "a1"}, {"b::x", "b1 ops spare"}, {"x", "ops spare"}, {"both", "a1 a2 b1 ops spare"}};
  for (const auto& [id, want] : rows) {
    Rig rig(WithHooks(kTwoTeams));
    Play(rig, fmt::format("0s @{} status=failed", id));
    EXPECT_EQ(Takers(rig), want) << id;
  }
}

TEST(Audience, OfATenantComesAfterDefaultsAndBeforeAMatch) {
  Rig rig(WithHooks(kTwoTeams + "defaults: {escalation: [{notify: ops}]}\n"
                                "agents: [{match: '*::y', escalation: [{notify: spare}]}]"));
  Play(rig, "0s @a::x status=failed; 1s @a::y status=failed; 2s @b::x status=failed");
  EXPECT_EQ(rig.Messages(), "0s a1 down; 1s spare down; 2s ops down");
}

TEST(Audience, NeverBecomesNobodyByATenantsReceivers) {
  const std::string file =
      "receivers: {team: {type: webhook, url: 'http://127.0.0.1/'}}\n"
      "tenants: {a: {receivers: [team]}, b: {}}\n";
  EXPECT_PRED2(Mentions, Cause(ParseConfig(file).status()),
               "'defaults: {escalation: [{notify: [team]}]}'");
  for (const char* mended :
       {"defaults: {escalation: [{notify: [team]}]}", "self: {escalation: [{notify: [team]}]}"}) {
    Rig rig(file + mended);
    Play(rig, "0s @b::x status=failed");
    EXPECT_EQ(Takers(rig), "team") << mended;
  }
}

TEST(FallBack, WidensOneCircleAtATimeAndNeverToAnotherTenant) {
  const std::pair<std::vector<const char*>, const char*> rows[] = {
      {{"a1"}, "a2"},
      {{"a1", "a2"}, "ops"},
      {{"a1", "a2", "ops"}, "spare"},
      {{"a1", "a2", "ops", "spare"}, ""},
  };
  for (const auto& [dead, want] : rows) {
    for (const Result result : {Result::kRefused, Result::kRetry}) {
      Rig rig(WithHooks(kTwoTeams + "defaults: {threshold: 1w}"));
      for (const char* name : dead) rig.Answer(name, result);
      Play(rig, "0s @a::x status=failed; 7m restart; 30m wait");
      EXPECT_EQ(Takers(rig), want) << dead.size() << Name(result);
      EXPECT_EQ(rig.core().PagingTrouble().has_value(), Takers(rig).empty());
    }
  }
}

TEST(FallBack, IsNotForAPageThatItsTeamHasTaken) {
  Rig rig(
      WithHooks("defaults: {threshold: 1h, escalation: [{notify: a1}, {after: 1m, notify: a2}]}"));
  Play(rig, "0s answer a2 refused; 0s status=failed; 30m wait");
  EXPECT_EQ(Takers(rig), "a1");
  EXPECT_FALSE(rig.core().PagingTrouble());
  EXPECT_EQ(rig.core().LesserTrouble(rig.now()), "the receiver a2 has not taken the page for a");

  Play(rig, "59m answer a1 refused; 61m wait");
  EXPECT_EQ(Takers(rig), "a1 b1 ops spare") << "nobody has heard that it is worse";
}

TEST(DeadReceiver, IsTroubleUntilItsPageIsTakenHeldOrOver) {
  const std::pair<const char*, bool> rows[] = {
      {"0s answer a2 refused; 0s status=failed; 9s wait", false},
      {"0s answer a2 refused; 0s status=failed; 10s wait", true},
      {"0s answer a2 refused; 0s status=failed; 1m restart", true},
      {"0s answer a2 refused; 0s status=failed; 1m ack", false},
      {"0s answer a2 refused; 0s status=failed; 1m", false},
      {"0s answer a2 retry; 0s status=failed; 299s wait", false},
      {"0s answer a2 retry; 0s status=failed; 5m wait", true},
      {"0s answer a2 retry; 0s status=failed; 6m answer a2 delivered; 8m wait", false},
  };
  for (const auto& [script, troubled] : rows) {
    Rig rig(WithHooks("defaults: {escalation: [{notify: [a1, a2]}, {after: 1h, notify: ops}]}"));
    Play(rig, script);
    EXPECT_EQ(rig.core().LesserTrouble(rig.now()).has_value(), troubled) << script;
  }
}

const std::string kAcrossTenants = R"(
tenants:
  a: {receivers: [oncall], agents: [shared], escalation: [{notify: oncall}, {after: 1h, notify: phone}]}
  b: {agents: [shared]}
agents:
  - {id: shared, depends_on: ['b::db']}
  - {match: 'a::*', depends_on: [shared]}
  - {match: 'b::app*', depends_on: [shared], threshold: 1w}
)";

TEST(Cause, OfAnotherTenantIsNeverNamed) {
  Rig rig(WithReceivers("escalation: chat", kAcrossTenants));
  Play(rig, "0s @shared,a::x,a::y; 0s-30m/1m @b::db status=failed");
  ASSERT_EQ(rig.AttemptsAt("oncall").size(), 1U);
  EXPECT_EQ(rig.AttemptsAt("oncall")[0].delivery.first().cause, kUnnamedCause);
  EXPECT_FALSE(Mentions(rig.AttemptsAt("oncall")[0].Text(), "b::"));
}

TEST(Cause, OfAnotherTenantDoesNotHideThatItsStandInWasRefused) {
  Rig rig(WithReceivers("escalation: chat", kAcrossTenants));
  Play(rig, "0s answer oncall refused; 0s @shared,a::x; 0s-30m/1m @b::db status=failed");
  EXPECT_EQ(Takers(rig), "chat phone");
}

TEST(Dependents, AreCountedAsFarAsTheReaderMaySeeThem) {
  Rig rig(WithReceivers("escalation: chat", kAcrossTenants));
  Play(rig, "0s-10m/1m @b::db; 0s @a::x,b::app1,b::app2; 0s-10m/1m @shared status=failed");
  const std::string a = "a";
  EXPECT_EQ(rig.core().fleet().DependentsOf("shared", ReaderOf(a)), 1);
  EXPECT_EQ(rig.AttemptsAt("chat").at(0).delivery.first().evidence.behind, 3);
  EXPECT_EQ(rig.AttemptsAt("oncall").at(0).delivery.first().evidence.behind, 1);
}

std::string WithEtlIn(std::string_view tenant) {
  return WithHooks(
      fmt::format("defaults: {{threshold: 1w}}\ntenants:\n  a: {{receivers: [a1], agents: [{}]}}\n"
                  "  b: {{escalation: [{{notify: b1}}], agents: [{}]}}",
                  tenant == "a" ? "etl" : "", tenant == "b" ? "etl" : ""));
}

TEST(MovedAgent, LosesTheKeyAndReceiversOfItsOldTenantUntilItMovesBack) {
  for (const char* declarer : {"a", ""}) {
    Rig rig(WithEtlIn("a"));
    Must(Declare(rig, "etl", R"({"key":"K","escalation":[{"notify":"a1"}]})", declarer));
    rig.Reload(WithEtlIn("b"));
    Play(rig, "1m restart; 2m @etl status=failed; 3m @etl");
    EXPECT_EQ(rig.Messages(), "2m b1 down; 3m b1 recovered") << declarer;
    EXPECT_EQ(rig.core().AgentWithKey("K"), nullptr);
    EXPECT_FALSE(Declare(rig, "etl", R"({"key":"K"})", "b").ok());
    rig.Reload(WithEtlIn("a"));
    EXPECT_NE(rig.core().AgentWithKey("K"), nullptr);
  }
}

TEST(MovedAgent, TakesItsOpenIncidentAlong) {
  Rig rig(WithEtlIn("a"));
  Must(Declare(rig, "etl", R"({"escalation":[{"notify":"a1","repeat":"5m"}]})", "a"));
  Play(rig, "0s @etl status=failed; 1m wait");
  rig.Reload(WithEtlIn("b"));
  Play(rig, "1h @etl");
  EXPECT_EQ(rig.Messages(), "0s a1 down; 1m a1 paused; 1m b1 down; 1h b1 recovered");
}

}  // namespace
}  // namespace heartwatch
