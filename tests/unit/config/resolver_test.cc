#include "evaluator/config/resolver.h"

#include <gtest/gtest.h>

#include "evaluator/load/load.h"
#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

Resolver ResolverOf(std::string_view yaml, Environment environment = {}) {
  return Resolver(Must(ParseConfig(yaml, {"hw.yml", std::move(environment), "", ""})));
}

// Empty if the setting does not apply.
Resolver::Explanation Setting(Resolver resolver, const std::string& id, std::string_view key,
                              bool job = false) {
  for (Resolver::Explanation& row : resolver.Explain(id, job)) {
    if (row.key == key) return std::move(row);
  }
  return {};
}

TEST(Settings, HaveTheirBuiltInValuesAndCanEachBeSet) {
  const std::array<std::string, 4> rows[] = {
      // The key, its built-in value, another value, and how that is shown.
      {"kind", "always-on", "Scale_To_Zero", "scale-to-zero"},
      {"threshold", "10m", "90", "1m30s"},
      {"interval", "5m", "1w", "7d"},
      {"grace", "5m", "0", "0s"},
      {"cron", "", "'@daily'", "0 0 * * *"},
      {"on_calendar", "", "[daily, Mon 03:00]", "daily; Mon 03:00"},
      {"scheduler", "", "Kubernetes", "kubernetes"},
      {"timezone", "UTC", "Europe/Oslo", "Europe/Oslo"},
      {"early", "1m", "5s", "5s"},
      {"crashloop_window", "30m", "1h", "1h"},
      {"crashloop_min_restarts", "3", "5", "5"},
      {"max_failures", "3", "0", "0"},
      {"max_failed_runs", "0", "2", "2"},
      {"retry_window", "0s", "30m", "30m"},
      {"ok_exit_codes", "0", "[0, 24]", "0, 24"},
      {"min_runtime", "0s", "10m", "10m"},
      {"expect_values", "", "{rows: {min: 1, max: 2.5}, size: {}}", "1 <= rows <= 2.5, size"},
      {"max_failure_rate", "", "{percent: 50, window: 1h}", "50% within 1h"},
      {"max_runs", "", "{count: 5, per: 1h}", "5 per 1h"},
      {"max_degraded", "15m", "1m", "1m"},
      {"max_runtime", "", "2h", "2h"},
      {"max_idle", "", "30d", "30d"},
      {"max_success_age", "", "2d", "2d"},
      {"archive_after", "", "1h", "1h"},
      {"expected_version", "", "1.10", "1.10"},
      {"wait_for_first", "false", "on", "true"},
      {"fail_without_words", "false", "true", "true"},
      {"name", "", "' Nightly backup '", "Nightly backup"},
      {"slug", "", "db_1-eu", "db_1-eu"},
      {"tags", "", "prod db", "prod db"},
      {"description", "", "Copies it", "Copies it"},
      {"labels", "", "{team: data}", "team=data"},
      {"runbook_url", "", "http://127.0.0.1/help", "http://127.0.0.1/help"},
      {"hint", "", "look", "look"},
      {"crashloop_hint", "", "look back", "look back"},
      {"include_output", "false", "yes", "true"},
      {"keep_runs", "100", "5", "5"},
      {"log_command", "", "[logs, '{agent}']", "logs {agent}"},
      {"stop_command", "", "[stop]", "stop"},
      {"stop_on", "heartbeat-stale, failed, consecutive-failures, degraded-too-long", "crashloop",
       "crashloop"},
  };
  for (const auto& row : rows) {
    const std::string& key = row[0];
    EXPECT_EQ(Setting(ResolverOf(""), "a", key).value, row[1]) << key;
    EXPECT_EQ(
        Setting(ResolverOf("agents: [{id: a}]\ndefaults: {" + key + ": " + row[2] + "}"), "a", key)
            .value,
        row[3]);
  }
}

TEST(Settings, LayerInOrderAndSayWhereTheyCameFrom) {
  const char* const yaml = R"(defaults: {threshold: 1m, crashloop_window: 1m, max_failures: 1}
agents:
  - {id: web-1, threshold: 5m}
  - {match: "web-*", threshold: 3m, labels: {team: web, tier: "1"}}
  - {match: "*-1", threshold: 4m, labels: {tier: "2"}}
  - {match: "web-?1", crashloop_min_restarts: 9})";
  const Environment environment{{"AGENT_DOWN_THRESHOLD_SECONDS", "120"},
                                {"AGENT_CRASHLOOP_WINDOW_SECONDS", "180"},
                                {"AGENT_CRASHLOOP_MIN_RESTARTS", "7"}};
  const std::array<const char*, 4> rows[] = {
      {"db", "max_degraded", "15m", "built-in"},
      {"db", "max_failures", "1", "defaults (hw.yml:1)"},
      {"db", "threshold", "2m", "AGENT_DOWN_THRESHOLD_SECONDS"},
      {"db", "crashloop_window", "3m", "AGENT_CRASHLOOP_WINDOW_SECONDS"},
      {"db", "crashloop_min_restarts", "7", "AGENT_CRASHLOOP_MIN_RESTARTS"},
      {"web-21", "crashloop_min_restarts", "9", "hw.yml:6"},
      {"web-2", "threshold", "3m", "match web-* (hw.yml:4)"},
      {"web-2-1", "threshold", "4m", "match *-1 (hw.yml:5)"},
      {"web-1", "threshold", "5m", "id web-1 (hw.yml:3)"},
      {"web-1", "labels", "team=web, tier=2", "hw.yml:5"},
  };
  for (const auto& row : rows) {
    const Resolver::Explanation setting = Setting(ResolverOf(yaml, environment), row[0], row[1]);
    EXPECT_EQ(setting.value, row[2]) << row[0] << " " << row[1];
    EXPECT_PRED2(Mentions, setting.origin, row[3]);
  }
}

TEST(Settings, ALaterScheduleReplacesAnEarlierOneAndItsGrace) {
  const std::array<std::string, 5> rows[] = {
      // The defaults and the agent's own; then the interval, cron and grace that result.
      {"interval: 1h, grace: 1m", "threshold: 4m", "2m", "", "2m"},
      {"interval: 1h, grace: 1m", "interval: 2h", "2h", "", "1h"},
      {"interval: 1h, grace: 1m", "cron: 0 1 * * *", "", "0 1 * * *", "1h"},
      {"cron: 0 1 * * *, grace: 1m", "interval: 10m", "10m", "", "10m"},
      {"cron: 0 1 * * *", "grace: 2m", "", "0 1 * * *", "2m"},
  };
  for (const auto& row : rows) {
    const Resolver resolver =
        ResolverOf("defaults: {" + row[0] + "}\nagents: [{id: a, " + row[1] + "}]");
    SCOPED_TRACE(row[0] + ", then " + row[1]);
    EXPECT_EQ(Setting(resolver, "a", "interval").value, row[2]);
    EXPECT_EQ(Setting(resolver, "a", "cron").value, row[3]);
    EXPECT_EQ(Setting(resolver, "a", "grace").value, row[4]);
  }
}

TEST(Settings, AGraceWithNoScheduleBesideItStaysInForce) {
  const std::array<std::string, 4> rows[] = {
      // After `defaults: {grace: 2m}`: a match and the agent's own; then the grace and its origin.
      {"", "cron: 0 1 * * *", "2m", "defaults"},
      {"", "interval: 2h", "2m", "defaults"},
      {"", "interval: 2h, grace: 3m", "3m", "id a"},
      {"", "threshold: 10m", "5m", "id a"},
      {"grace: 4m", "interval: 2h", "4m", "match a"},
      {"threshold: 10m", "cron: 0 1 * * *", "2m", "defaults"},
      {"interval: 1h, grace: 4m", "cron: 0 1 * * *", "2m", "defaults"},
  };
  for (const auto& row : rows) {
    const Resolver resolver = ResolverOf("defaults: {grace: 2m}\nagents: [{match: a, " + row[0] +
                                         "}, {id: a, " + row[1] + "}]");
    SCOPED_TRACE(row[0] + ", then " + row[1]);
    EXPECT_EQ(Setting(resolver, "a", "grace").value, row[2]);
    EXPECT_PRED2(Mentions, Setting(resolver, "a", "grace").origin, row[3]);
  }
}

TEST(Settings, AJobThatRegistersItselfIsLearnedUnlessAScheduleWasChosenForIt) {
  const std::array<const char*, 4> rows[] = {
      // The file and AGENT_DOWN_THRESHOLD_SECONDS; then the job's interval, and where that is from.
      {"", "", "auto", "built-in (jobs)"},
      {"defaults: {threshold: 10m}", "", "auto", "built-in (jobs)"},
      {"", "30", "auto", "built-in (jobs)"},
      {"{defaults: {threshold: 10m}, agents: [{match: a, hint: x}]}", "", "auto",
       "built-in (jobs)"},
      {"defaults: {interval: 1h}", "30", "1h", "defaults"},
      {"{defaults: {interval: 1h}, agents: [{id: a, interval: Auto}]}", "", "auto", "id a"},
      {"agents: [{match: a, interval: never}]", "", "never", "match a"},
      {"agents: [{match: '*', threshold: 10m}]", "30", "5m", "match *"},
      {"{defaults: {threshold: 10m}, agents: [{id: a}]}", "", "5m", "defaults"},
  };
  for (const auto& row : rows) {
    const Resolver resolver = ResolverOf(row[0], {{"AGENT_DOWN_THRESHOLD_SECONDS", row[1]}});
    const Resolver::Explanation interval = Setting(resolver, "a", "interval", /*job=*/true);
    EXPECT_EQ(interval.value, row[2]) << row[0];
    EXPECT_PRED2(Mentions, interval.origin, row[3]);
  }
}

TEST(Settings, SomeIdsHaveAKindOfTheirOwn) {
  const std::array<const char*, 4> rows[] = {
      // The id, the file, AGENT_SCALE_TO_ZERO_IDS and the kind.
      {"human-1", "", "", "presence"},
      {"humane", "", "", "always-on"},
      {"human-1", "agents: [{id: human-1}]", "", "always-on"},
      {"human-1", "agents: [{match: 'human-*', cron: '@daily'}]", "", "always-on"},
      {"human-1", "agents: [{match: 'human-*', interval: 1m}]", "", "presence"},
      {"review-e", "", "", "scale-to-zero"},
      {"rig-planner-codex", "", "", "scale-to-zero"},
      {"review-e2", "", "", "always-on"},
      {"review-e", "", "none", "always-on"},
      {"review-e", "", "a, b", "always-on"},
      {"b", "defaults: {kind: presence}", "a, b", "scale-to-zero"},
      {"b", "agents: [{match: b, kind: always-on}]", "a, b", "always-on"},
  };
  for (const auto& row : rows) {
    const Resolver resolver = ResolverOf(row[1], {{"AGENT_SCALE_TO_ZERO_IDS", row[2]}});
    EXPECT_EQ(Setting(resolver, row[0], "kind").value, row[3]) << row[0] << row[1] << row[2];
  }
}

TEST(Settings, HeartwatchTakesOnlyTheEscalationFromTheDefaults) {
  const Resolver resolver = ResolverOf(R"(
self: {interval: 10s}
receivers: {files: {type: directory, path: tickets}}
defaults: {kind: presence, threshold: 1d, escalation: [{after: 1m, notify: files}]})");
  EXPECT_EQ(Setting(resolver, "heartwatch", "kind").value, "always-on");
  EXPECT_EQ(Setting(resolver, "heartwatch", "threshold").value, "50s");
  EXPECT_EQ(Setting(resolver, "heartwatch", "escalation").value, "1m: files (normal)");
}

TEST(Settings, AreSharedByAgentsThatAreTreatedAlike) {
  Resolver resolver = ResolverOf("tenants: {acme: {agents: ['acme-*']}}");
  EXPECT_EQ(resolver.SettingsFor("a", false), resolver.SettingsFor("b", false));
  EXPECT_NE(resolver.SettingsFor("a", false), resolver.SettingsFor("b", true));
  EXPECT_NE(resolver.SettingsFor("a", false), resolver.SettingsFor("acme-1", false));
}

TEST(Settings, AreExplainedWithoutSecrets) {
  const Resolver resolver = ResolverOf(
      "agents: [{id: a, key: '${KEY}', stop_command: [stop, '${KEY}']}]", {{"KEY", "hunter2"}});
  EXPECT_EQ(Setting(resolver, "a", "key").value, "[secret]");
  EXPECT_EQ(Setting(resolver, "a", "stop_command").value, "stop ${KEY}");
}

TEST(Settings, ReadTheSameHoweverTheFileWasSaved) {
  for (const char* yaml : {
           "agents: [{id: café, interval: 1h, max_failures: 7}]",
           "\uFEFFagents:\r\n- id: café\r\n  interval: 1h\r\n  max_failures: 7\r\n",
           "---\nAgents: {ID: cafe\u0301, Interval: 1H, maxFailures: '7'}\n---\n",
           "x-hour: &hour 1h\nagents: [{id: café, interval: *hour, max_failures: 7, hint: }]",
           "x-a: &a {interval: 1h, max_failures: 1}\nagents: [{max_failures: 7, <<: *a, id: café}]",
           R"(x-a: &a {interval: 1h}
x-b: &b {interval: 2h, max_failures: 7}
x-c: &c {<<: [*a, *b]}
agents: [{<<: *c, id: café}])",
       }) {
    EXPECT_EQ(Setting(ResolverOf(yaml), "café", "interval").value, "1h") << yaml;
    EXPECT_EQ(Setting(ResolverOf(yaml), "café", "max_failures").value, "7") << yaml;
  }
}

}  // namespace
}  // namespace heartwatch
