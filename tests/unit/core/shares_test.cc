#include <fmt/core.h>
#include <gtest/gtest.h>

#include "evaluator/base/status.h"
#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

absl::Status ReportFor(Rig& rig, const std::string& id) {
  Heartbeat beat;
  beat.agent_id = id;
  return rig.core().Report(beat, rig.now()).status();
}

// How many new agents are taken, of a hundred.
int Admitted(Rig& rig, std::string_view prefix) {
  int admitted = 0;
  for (int i = 0; i < 100; ++i)
    admitted += ReportFor(rig, fmt::format("{}{}", prefix, i)).ok() ? 1 : 0;
  return admitted;
}

TEST(Share, OfAgentsLeavesRoomForTheOthersAndTheOperator) {
  Rig rig("max_agents: 40\ntenants: {a: {agents: 'both*'}, b: {agents: 'both*', max_agents: 3}}");
  EXPECT_EQ(Admitted(rig, "a::"), 10);
  EXPECT_EQ(Admitted(rig, "both"), 10);
  EXPECT_EQ(Admitted(rig, "b::"), 3);
  EXPECT_EQ(Cause(Declare(rig, "b::more", "{}", "b")),
            "agent_id: no room for another agent: max_agents of the tenant b is 3");
  EXPECT_EQ(Admitted(rig, "ops"), 17);
}

TEST(Share, ThatTurnsAgentsAwayIsTroubleUntilThereIsRoom) {
  Rig rig("tenants: {t: {agents: '*', max_agents: 1}}");
  rig.Beat("a");
  EXPECT_FALSE(rig.core().LesserTrouble(rig.now()));
  EXPECT_FALSE(ReportFor(rig, "b").ok());
  EXPECT_EQ(rig.core().LesserTrouble(rig.now()),
            "new agents are turned away, as max_agents of the tenant t is 1");
  Play(rig, "0s @heartwatch status=degraded; 1s restart");
  EXPECT_TRUE(rig.core().LesserTrouble(rig.now()));
  Play(rig, "2s archive");
  EXPECT_FALSE(rig.core().LesserTrouble(rig.now()));
}

TEST(Share, OfMemoryStopsGrowthAndLosesNoFailure) {
  Rig rig(WithReceivers("escalation: chat", "tenants: {a: {max_agents: 1000}, b: {}}"));
  const std::string big = fmt::format(R"({{"description":"{}"}})", std::string(32'000, 'x'));
  int declared = 0;
  while (declared < 1000 && Declare(rig, fmt::format("a::{}", declared), big, "a").ok()) ++declared;
  EXPECT_LT(declared, 600);
  EXPECT_PRED2(Mentions, Cause(ReportFor(rig, "a::new")), "MiB that max_agents of the tenant a");
  EXPECT_TRUE(Declare(rig, "b::x", big, "b").ok());

  EXPECT_FALSE(rig.Beat("a::0", "status=failed instance=new").complaint.ok());
  EXPECT_TRUE(rig.core().fleet().Get("a::0").replicas->instances.empty());
  rig.RunTo(0s);
  EXPECT_EQ(rig.Messages(), "0s chat down");

  Must(Declare(rig, "a::1", "{}", "a"));
  EXPECT_TRUE(ReportFor(rig, "a::new").ok());
}

TEST(Share, OfArchivedRecordsIsBoundedInBytes) {
  ArchivedAgents archive;
  const auto add = [&](Slot slot, const std::string& share) {
    auto agent = std::make_unique<Agent>();
    agent->id = std::to_string(slot);
    agent->symptoms.Edit().message = std::string(1 << 20, 'x');
    agent->archival.Edit().at = kMidnight + slot * 1s;
    archive.Add(slot, std::move(agent), share);
    return archive.Expired(kMidnight);
  };
  add(0, "b");
  for (Slot slot = 1; slot <= 64; ++slot) EXPECT_EQ(add(slot, "a"), std::nullopt);
  EXPECT_EQ(add(65, "a"), 1U);
  archive.Take(1);
  EXPECT_EQ(archive.Expired(kMidnight), std::nullopt);
}

TEST(Share, OfSilencesIsEachTenantsOwn) {
  Rig rig("tenants: {a: {}, b: {}}");
  const auto add = [&](std::string match, std::string tenant) {
    return rig.core()
        .AddSilence({0, std::move(match), "", std::move(tenant), {}, {}}, 1h, rig.now())
        .status();
  };
  for (int i = 0; i < 1000; ++i) Must(add(fmt::format("a::{}", i), "a"));
  EXPECT_PRED2(Mentions, Cause(add("a::more", "a")), "1000 silences");
  for (int i = 0; i < 4; ++i) Must(add(fmt::format("b::*{}{}", i, std::string(73, 'x')), "b"));
  EXPECT_PRED2(Mentions, Cause(add("b::*", "b")), "300 bytes");
  EXPECT_TRUE(add("*", "").ok());
  rig.RunTo(1h);
  EXPECT_TRUE(add("a::more", "a").ok());
  EXPECT_TRUE(add("b::*", "b").ok());
}

TEST(Silence, CoversItsListHoweverLongAndOnlyWhileTheAgentIsItsTenants) {
  for (const int length : {2, 6000}) {
    Rig rig("tenants: {a: {agents: 'pod-*'}, b: {}}");
    Silence silence;
    silence.tenant = "a";
    for (int i = 0; i < length; ++i) silence.agents.push_back(fmt::format("pod-{:04}", i));
    for (const char* id : {"pod-0001", "pod-x"}) rig.Beat(id);
    const auto is_silenced = [&](const char* id) {
      return rig.core().IsSilenced(rig.core().fleet().Get(id), rig.now());
    };
    const int64_t id = Must(rig.core().AddSilence(silence, 1h, rig.now()));
    EXPECT_TRUE(is_silenced("pod-0001"));
    EXPECT_FALSE(is_silenced("pod-x"));
    Must(rig.core().RemoveSilence(id, rig.now()));
    rig.AddSilence("other", 1h);
    EXPECT_FALSE(is_silenced("pod-0001"));
    Must(rig.core().AddSilence(silence, 1h, rig.now()));
    EXPECT_TRUE(is_silenced("pod-0001"));
    rig.Reload("tenants: {a: {}, b: {agents: 'pod-*'}}");
    EXPECT_FALSE(is_silenced("pod-0001"));
  }
}

TEST(Share, OfTheTimersIsNotTakenByACauseThatFlaps) {
  Rig rig(WithReceivers("threshold: 1m, escalation: chat",
                        "agents: [{match: 'pod-*', depends_on: gateway}, {id: a, threshold: 1h, "
                        "escalation: [{after: 10s, notify: oncall}]}]"));
  BeatPods(rig, 0, 1000);
  Play(rig, "0s @gateway status=failed; 2m status=failed; 129s wait");
  rig.Pause(1s);
  // The gateway reports between any two turns of the timers.
  for (int turn = 0; turn < 100; ++turn) {
    rig.Pause(1ms);
    rig.Beat("gateway", turn % 2 == 0 ? "" : "status=failed");
    rig.core().FireTimers(rig.now(), 1);
  }
  EXPECT_NE(rig.core().incidents().OfAgent("a")->FindRecipient("oncall"), nullptr);
}

TEST(Declaration, HasLimitsThatTheFileHasNot) {
  const auto many = [](size_t count, std::string_view item) {
    return Join(std::vector<std::string>(count, std::string(item)), ",");
  };
  const std::pair<std::string, const char*> rows[] = {
      {fmt::format(R"({{"failure_words":"{}"}})", many(256, "x")), ""},
      {fmt::format(R"({{"failure_words":"{}"}})", many(257, "x")), "at most 256 items"},
      {fmt::format(R"({{"ok_exit_codes":[{}]}})", many(257, "0")), "at most 256 items"},
      {fmt::format(R"({{"escalation":[{}]}})", many(21, R"({"notify":"chat"})")),
       "at most 20 steps"},
      {R"({"escalation":[{"notify":"chat","repeat":"59s"}]})", "1m"},
      {R"({"escalation":[{"notify":"chat","repeat":"1m"}]})", ""},
      {fmt::format(R"({{"cron":[{}]}})", many(10, R"("@daily")")), ""},
      {fmt::format(R"({{"cron":[{}]}})", many(11, R"("@daily")")), "at most 10 expressions"},
      {fmt::format(R"({{"on_calendar":"*:*:{}"}})", many(200, "1.50")), "of 1000 bytes"},
      {R"({"timezone":"America//New_York"})", "unknown time zone"},
      {R"({"timezone":"America/./New_York"})", "unknown time zone"},
      {R"({"timezone":"Fixed/UTC+01:02:03"})", "unknown time zone"},
      {R"({"timezone":"America/Argentina/Buenos_Aires"})", ""},
  };
  Rig rig(WithReceivers(fmt::format("failure_words: [{}]", many(300, "x")),
                        "tenants: {a: {receivers: [chat]}}"));
  for (const auto& [json, want] : rows) {
    const absl::Status status = Declare(rig, "a::x", json, "a");
    EXPECT_EQ(status.ok(), *want == '\0') << status;
    EXPECT_PRED2(Mentions, Cause(status), want);
  }
}

TEST(Share, OfAReceiverLetsAnotherTenantsPagePassAStorm) {
  Rig rig(WithReceivers("escalation: chat", "tenants: {a: {}, b: {}}"));
  for (int i = 0; i < 100; ++i) rig.Beat(fmt::format("a::{}", i), "status=failed");
  Play(rig, "10s @b::x status=failed");
  ASSERT_EQ(rig.attempts().size(), 6U);
  EXPECT_EQ(rig.attempts().back().delivery.members.size(), 1U);
  EXPECT_EQ(rig.attempts().back().delivery.first().event.agent, "b::x");
  rig.RunTo(1min);
  EXPECT_EQ(rig.attempts().back().delivery.members.size(), 95U);
}

TEST(Share, OfAReceiverPutsAnotherTenantsPageAheadOfABacklog) {
  Rig rig(WithReceivers("escalation: [{notify: hook}]", kHook + "tenants: {a: {}, b: {}}"));
  for (int i = 0; i < 100; ++i) rig.Beat(fmt::format("a::{}", i), "status=failed");
  for (const char* id : {"b::x", "b::y"}) rig.Beat(id, "status=failed");
  rig.RunTo(0s);
  std::vector<std::string> first;
  for (size_t i = 0; i < 5; ++i) first.push_back(rig.attempts().at(i).delivery.first().event.agent);
  std::ranges::sort(first);
  EXPECT_EQ(Join(first, " "), "a::0 a::1 a::2 b::x b::y");
}

std::string DependingOn(int parent) { return fmt::format(R"({{"depends_on":"n{}"}})", parent); }

TEST(Ancestors, AreLimitedWhicheverEndOfTheChainIsDeclaredFirst) {
  Rig rig("");
  for (int i = 0; i < 100; ++i) {
    Must(Declare(rig, fmt::format("n{}", i), DependingOn(i + 1)));
    rig.RunTo(0s);
  }
  EXPECT_EQ(rig.core().fleet().DependentsOf("n100"), 100);
  EXPECT_PRED2(Mentions, Cause(Declare(rig, "n100", DependingOn(101))), "at most 100");
}

TEST(Ancestors, OfAStoredChainThatIsTooLongMakeNoLongerChainOfCauses) {
  constexpr int kLength = 300;
  Rig rig(WithReceivers("escalation: chat"));
  Changes changes = rig.core().TakeChanges(rig.now());
  for (int i = 0; i < kLength; ++i) {
    Agent agent;
    agent.id = fmt::format("n{}", i);
    agent.known_since = rig.now();
    agent.declaration =
        std::make_shared<const Declaration>(Declaration{Source::kApi, DependingOn(i + 1)});
    changes.agents.push_back({static_cast<Slot>(i), agent});
  }
  Must(rig.store().Write(changes));
  rig.Kill();
  rig.Boot();
  rig.RunTo(11min);
  const Incidents& incidents = rig.core().incidents();
  for (int i = 0; i < kLength; ++i) {
    int depth = 0;
    const Incident* one = incidents.OfAgent(fmt::format("n{}", i));
    ASSERT_NE(one, nullptr);
    while ((one = incidents.Above(*one)) != nullptr) ++depth;
    EXPECT_LE(depth, 101);
  }
  EXPECT_FALSE(rig.attempts().empty());
}

TEST(CutOff, CountsAllOfATenantWhoseAgentsAreOnlySampled) {
  Rig rig("tenants: {a: {agents: 'pod-*'}}\ndefaults: {threshold: 1m}");
  rig.AddSilence("*" + std::string(299, 'x'), 1h, "a");
  BeatPods(rig, 0, 500);
  rig.RunTo(2min);
  EXPECT_EQ(rig.Events("heartwatch"), "1m cut-off");
  EXPECT_EQ(rig.core().fleet().DependentsOf("heartwatch"), 500);
}

TEST(CutOff, NeedsMoreThanOneTenantsWord) {
  const std::string yaml = "tenants: {a: {}, b: {}}\nagents: [{match: 'a::*', threshold: 1m}]";
  const std::string fleet = "0s @a::1,a::2,a::3,a::4,a::5";
  const std::pair<std::string, const char*> rows[] = {
      {fleet + ",b::x; 2m wait", ""},
      {fleet + "; 2m wait", "1m cut-off"},
      {"0s @b::x,b::y; 290s @a::1,a::2,a::3,a::4,a::5; 7m wait", "5m50s cut-off"},
  };
  for (const auto& [script, want] : rows) {
    Rig rig(yaml);
    Play(rig, script);
    EXPECT_EQ(rig.Events("heartwatch"), want) << script;
  }
}

}  // namespace
}  // namespace heartwatch
