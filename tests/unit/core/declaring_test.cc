#include <gtest/gtest.h>

#include "evaluator/config/declarations.h"
#include "tests/unit/support/story.h"
#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

TEST(Declaring, WatchesTheAgentFromThenOn) {
  ExpectEvents({
      {"one that never reports", "", R"(5m declare a {"threshold":"3m"}; 1h wait)",
       "5m declared; 8m heartbeat-stale"},
      {"on top of the defaults", "grace: 2m", R"(0s declare a {"interval":"1m"}; 1h wait)",
       "0s declared; 3m heartbeat-stale"},
      {"through a reload and a restart", "",
       R"(0s declare a {"threshold":"3h"}; 1m reload; 2m restart; 5h wait)",
       "0s declared; 3h heartbeat-stale"},
      {"the same again, in another order and spelling", "",
       R"(0s declare a {"interval":"1m","grace":"1m"}; 1m declare a {"Grace":"1m","interval":"1m"};
          1h wait)",
       "0s declared; 2m heartbeat-stale"},
      {"never archived for silence", "archive_after: 20m", "0s declare a {}; 1d wait",
       "0s declared; 10m heartbeat-stale"},
      {"forgotten whole once removed", "",
       R"(0s declare a {"threshold":"3h"}; 1m archive; 2m; 1h wait)",
       "0s declared; 1m archived; 12m heartbeat-stale"},
  });
}

TEST(Declaring, DemandsNoRunFromBeforeTheChange) {
  ExpectEvents({
      {"a slot that has passed", "grace: 5m",
       R"(0s declare a {"cron":"@weekly"}; 1m type=run-finished;
          150m declare a {"cron":"@hourly"}; 4h wait)",
       "0s declared; 2h30m declared; 3h5m heartbeat-stale"},
      {"but one that was late stays late", "",
       R"(0s declare a {"interval":"1m","grace":"1h"}; 30m declare a {"threshold":"4m"}; 1h wait)",
       "0s declared; 30m declared; 30m heartbeat-stale"},
      {"and an edit does not put off a deadline", "",
       R"(0s declare a {}; 4m declare a {"name":"A"}; 1h wait)",
       "0s declared; 4m declared; 10m heartbeat-stale"},
  });
}

TEST(WaitForFirst, ExpectsNothingUntilTheAgentIsHeard) {
  const std::string waits = "wait_for_first: true";
  ExpectEvents(
      {
          {"never heard", waits, "1h restart; 7d wait", ""},
          {"heard", waits, "1d; 2d wait", "1d resumed; 1d10m heartbeat-stale"},
          {"its first run hangs", waits, "1d type=run-started; 2d wait", "1d1h run-overdue"},
          {"its first run fails", waits, "1d type=run-finished exit_code=1",
           "1d resumed; 1d failed"},
          {"resumed by hand, which forgets an open run", waits,
           "0s; 1m type=run-started; 2m pause-agent; 3m resume; 4m restart; 1d; 2d wait",
           "0s resumed; 2m paused; 3m resumed; 1d resumed; 1d10m heartbeat-stale"},
          {"resumed by its report", waits, "0s; 1m pause-agent; 1h; 2h wait",
           "0s resumed; 1m paused; 1h resumed; 1h10m heartbeat-stale"},
      },
      "agents: [{id: a}]");
}

TEST(Declaring, CanPutAgentsBehindEachOther) {
  const std::string three =
      R"(0s declare c {"depends_on":"b"}; 0s declare b {}; 0s declare a {}; )";
  const std::string chain = three + R"(1m declare b {"depends_on":"a"}; )";
  const auto paged = [](const std::string& script) {
    Rig rig(WithReceivers("escalation: [{notify: chat}]"));
    Play(rig, script + "1h wait");
    return rig.attempts().size();
  };
  EXPECT_EQ(paged(three), 2);
  EXPECT_EQ(paged(chain), 1);
  EXPECT_EQ(paged(chain + "2m restart; 3m @a,b,c; "), 1);
  EXPECT_EQ(paged(chain + "2m declare b {}; "), 2);

  Rig rig("");
  Play(rig, chain + "2m wait");
  EXPECT_EQ(rig.core().fleet().DependentsOf("a"), 2);
  Must(rig.core().Archive("b", rig.now()));
  rig.RunTo(rig.wall() - kMidnight);
  EXPECT_EQ(rig.core().fleet().DependentsOf("a"), 0);
}

TEST(Declaring, LeavesNoCycleToHideAnOutage) {
  Rig rig(WithReceivers("escalation: [{notify: chat}]"));
  Play(rig, R"(0s declare a {"depends_on":"b"})");
  for (const char* parent : {"a", "b"}) {
    const Declaration back{Source::kApi, fmt::format(R"({{"depends_on":"{}"}})", parent)};
    EXPECT_TRUE(Mentions(Cause(rig.core().Declare("b", back, "", rig.now())), "a cycle"));
  }
  rig.Reload(WithReceivers("escalation: [{notify: chat}]",
                           "agents: [{id: b, depends_on: c}, {id: c, depends_on: a}]"));
  rig.RunTo(1h);
  EXPECT_EQ(rig.attempts().size(), 3);
}

TEST(Declaring, IsPagedWhateverAReloadRemoves) {
  const auto with = [](std::string_view more, std::string_view defaults) {
    return fmt::format(
        "defaults: {{{}}}\nreceivers:\n  stays: {{type: webhook, url: 'http://127.0.0.1/a'}}\n"
        "  other: {{type: webhook, url: 'http://127.0.0.1/b'}}\n{}",
        defaults, more);
  };
  const std::string_view before =
      "  goes: {type: webhook, url: 'http://127.0.0.1/c'}\nescalations: {named: [{notify: goes}]}";
  const std::array<std::string, 3> rows[] = {
      // Its escalation, the defaults, and who is paged.
      {R"("named")", "escalation: [{notify: other}]", "10m other down"},
      {R"([{"notify":"goes"}])", "escalation: [{notify: other}]", "10m other down"},
      {R"([{"notify":["goes","stays"]}])", "escalation: [{notify: other}]", "10m stays down"},
      {R"("named")", "escalation: none", "10m other down; 10m stays down"},
      {R"([{"notify":"goes"}])", "", "10m other down; 10m stays down"},
  };
  for (const auto& [escalation, defaults, want] : rows) {
    Rig rig(with(before, defaults));
    Play(rig, fmt::format(R"(0s declare a {{"escalation":{}}})", escalation));
    rig.Reload(with("", defaults));
    EXPECT_TRUE(Mentions(rig.core().fleet().Get("a").settings->declaration_problem, "unknown"));
    rig.RunTo(1h);
    EXPECT_EQ(rig.Messages(), want) << escalation << " " << defaults;

    rig.Reload(with(before, defaults));
    EXPECT_EQ(rig.core().fleet().Get("a").settings->declaration_problem, "");
  }
}

TEST(Declaring, GainsNoCommand) {
  Rig rig("defaults: {log_command: [logs]}\nagents: [{match: '*', stop_command: [stop]}]");
  Play(rig, "0s declare a {}; 1m status=failed; 1h wait");
  EXPECT_EQ(rig.Count(EventType::kDown), 1);
  EXPECT_TRUE(rig.commands().empty());
}

TEST(ReadDeclaration, RefusesWhatItsSourceMayNotSet) {
  using enum Source;
  const struct {
    Source source;
    std::string json;
    const char* error;
  } rows[] = {
      {kApi, R"({"stop_command":["x"]})", "stop_command: only the configuration file"},
      {kApi, R"({"LogCommand":["x"]})", "log_command: only the configuration file"},
      {kApi, R"({"key_file":"/etc/hostname"})", "key_file: only the configuration file"},
      {kApi, R"({"<<":{"stop_command":["x"]}})", "unknown key '<<'"},
      {kApi, R"({"match":"*"})", "unknown key 'match'"},
      {kApi, R"({"id":"b"})", "id: not the id"},
      {kApi, R"({"grace":1,"grace":2})", "duplicate key 'grace'"},
      {kApi, "[]", "expected a JSON object"},
      {kApi, R"({"hint":)" + std::string(20, '[') + std::string(20, ']') + "}", "nested"},
      {kApi, R"({"hint":")" + std::string(kMaxDeclarationBytes, 'x') + "\"}", "over the limit"},
      {kSelf, R"({"escalation":"none"})", "escalation: an agent can declare only"},
      {kSelf, R"({"depends_on":"b"})", "depends_on: an agent can declare only"},
      {kSelf, R"({"kind":"presence"})", "kind: an agent can declare only"},
      {kSelf, R"({"key":"mine"})", "key: an agent can declare only"},
  };
  for (const auto& [source, json, error] : rows) {
    const std::string cause = Cause(ReadDeclaration(json, source, "a").status());
    EXPECT_TRUE(Mentions(cause, error)) << cause;
  }
}

}  // namespace
}  // namespace heartwatch
