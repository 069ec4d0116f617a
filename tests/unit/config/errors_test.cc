#include <fmt/core.h>
#include <gtest/gtest.h>

#include "evaluator/load/load.h"
#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

std::string ErrorIn(std::string_view yaml, Environment environment = {}) {
  return Cause(ParseConfig(yaml, {"hw.yml", std::move(environment), "", ""}).status());
}

// Each mistake is put in place of the `{}` in `around`, on its last line.
void ExpectErrors(const std::string& around,
                  std::initializer_list<std::pair<const char*, const char*>> mistakes) {
  const std::string place = fmt::format("hw.yml:{}: ", Split(around, '\n').size());
  for (const auto& [mistake, cause] : mistakes) {
    const std::string error =
        ErrorIn(Replace(around, "{}", mistake), {{"SECRET", "hunter2"}, {"EMPTY", ""}});
    EXPECT_TRUE(error.starts_with(place)) << mistake << " gave: " << error;
    EXPECT_PRED2(Mentions, error, cause) << mistake;
    EXPECT_FALSE(Mentions(error, "hunter2")) << error;
  }
}

TEST(ConfigError, AtTheTopLevel) {
  ExpectErrors(
      "# first\nburst: 1\n{}",
      {
          {"recievers: []", "unknown key 'recievers'; did you mean 'receivers'?"},
          {"Burst: 2", "duplicate key 'Burst'"},
          {"self: {intervall: 1s}", "did you mean 'interval'?"},
          {"defaults: [a]", "defaults: expected a mapping, found a list"},
          {"listen: [a]", "listen: expected a single value, found a list"},
          {"listen: 127.0.0.1:65536", "listen: expected an address and a port"},
          {"listen: '::1:10042'", "listen: expected an address and a port"},
          {"listen: '[::]:10042'", "listen: an address other than loopback needs a token"},
          {"listen: '[::ffff:10.0.0.1]:1'", "listen: an address other than loopback needs a token"},
          {"listen: 0.0.0.0:1", "needs a token"},
          {"max_agents: many", "max_agents: expected a whole number"},
          {"max_agents: 0", "must be at least 1"},
          {"allow_anonymous: maybe", "expected true or false"},
          {"startup_grace: soon", "startup_grace: expected a duration"},
          {"external_url: ftp://hunter2", "expected a URL"},
          {"spool_dirs: [a, a/]", "duplicate directory"},
          {"data_dir: ${UNSET}", "UNSET is not set"},
          {"data_dir: ${hunter2", "never closed"},
          {"data_dir: caf\xe9", "UTF-8"},
          {"data_dir: a: b", "not valid YAML"},
          {"data_dir: \"\\hunter2\"", "not valid YAML"},
          {"data_dir: *nowhere", "not valid YAML"},
          {"x-a: &a [*a]", "contains itself"},
          {"--- {burst: 2}", "a second YAML document"},
          {"maintenance: [{match: a, cron: '@every 1h', duration: 1m}]", "kubernetes only"},
          {"agents: [{id: a, cron: '0 0 L * *'}, {match: a, scheduler: kubernetes}]",
           "day of month 'l'"},
          {"maintenance: [{match: a, cron: '@daily'}]", "'duration' is required"},
      });
}

TEST(ConfigError, InAnAgent) {
  ExpectErrors(R"(receivers: {files: {type: directory, path: p}}
escalations: {standard: [{notify: files}]}
agents:
  - {id: café, key: hunter2}
  - {{}})",
               {
                   {"id: a, treshold: 1m", "did you mean 'threshold'?"},
                   {"id: a, ok_exit_codes: []", "at least one exit code"},
                   {"id: a, expect_values: {rows: {min: few}}", "expected a number"},
                   {"id: a, expect_values: {rows: {min: 2, max: 1}}", "greater than 'max'"},
                   {"id: a, max_failure_rate: {percent: 100, window: 1h}", "less than 100"},
                   {"id: a, max_runs: {count: 5}", "'per'"},
                   {"id: a, kind: allways-on", "did you mean 'always-on'?"},
                   {"id: a, stop_on: [crashlop]", "did you mean 'crashloop'?"},
                   {"id: a, escalation: standart", "did you mean 'standard'?"},
                   {"id: a, escalation: [{notify: file}]", "did you mean 'files'?"},
                   {"id: a, escalation: [{notify: [files, files]}]", "duplicate receiver"},
                   {"id: a, escalation: [{notify: files, urgency: lod}]", "did you mean 'loud'?"},
                   {"id: a, escalation: [{after: 1m, notify: files}, {notify: files}]", "order"},
                   {"id: a, escalation: []", "at least one step"},
                   {"id: cafe\u0301", "duplicate agent"},
                   {"id: a, grace: 1m, grace: 2m", "duplicate key 'grace'"},
                   {"kind: presence", "either 'id' or 'match'"},
                   {"id: a, match: a", "either 'id' or 'match'"},
                   {"id: a/b", "id: must not contain a slash"},
                   {"id: 'a*'", "use 'match'"},
                   {"id: heartwatch", "'self'"},
                   {"id: a, threshold: 1m, cron: '@daily'", "cannot be combined"},
                   {"id: a, threshold: 1m, grace: 1m", "already includes the grace"},
                   {"id: a, interval: 0", "interval: must be at least"},
                   {"id: a, cron: '0 25 * * *'", "cron: hour '25'"},
                   {"id: a, cron: []", "1 to 100 expressions"},
                   {"id: a, cron: ['@daily', '0 0 30 2 *']", "never match"},
                   {"id: a, cron: '0 0 * * 7', scheduler: kubernetes",
                    "0 to 6 (the scheduler is kubernetes)"},
                   {"id: a, cron: '@every 1h', scheduler: debian", "kubernetes only"},
                   {"id: a, on_calendar: daily, scheduler: debian", "only systemd"},
                   {"id: a, on_calendar: daily, cron: '@daily'", "cannot be combined"},
                   {"id: a, timezone: New_York", "timezone: unknown time zone"},
                   {"id: a, crashloop_min_restarts: 0", "must be at least 1"},
                   {"id: a, labels: {my-team: x}", "a label name"},
                   {"id: a, labels: {agent: x}", "reserved"},
                   {"id: a, stop_command: stop hunter2", "a list of arguments"},
                   {"id: a, stop_command: [stop, {agent}]", "needs quotes"},
                   {"id: a, key: '${SECRET}'", "duplicate"},
                   {"id: a, key: '${EMPTY}'", "key: must not be empty"},
                   {"id: a, key: ~", "key: expected a single value"},
                   {"match: a, key: other", "one agent"},
                   {"id: a, <<: 7", "expected a mapping"},
               });
}

TEST(ConfigError, InAReceiver) {
  ExpectErrors(
      "receivers:\n  r: {{}}",
      {
          {"url: hunter2", "'type' is required"},
          {"type: discrod", "did you mean 'discord'?"},
          {"type: discord", "'url' or 'url_file' is required"},
          {"type: discord, url: hunter2", "url: expected a URL"},
          {"type: discord, url: '${SECRET}'", "url: expected a URL"},
          {"type: discord, url: hunter2, url_file: f", "not both"},
          {"type: discord, url_file: hunter2", "url_file: cannot read the file"},
          {"type: discord, url_file: '${SECRET}'", "No such file"},
          {"type: discord, token: hunter2", "unknown key 'token'"},
          {"type: discord, url: 'http://127.0.0.1', mention: bob", "mention: expected"},
          {"type: slack, url: 'http://127.0.0.1', token: hunter2", "either"},
          {"type: slack, token: hunter2", "'channel' is required"},
          {"type: pushover, token:hunter2", "unknown key 'token'"},
          {"type: pushover, token: t, user: u, retry: 29s", "at least 30s"},
          {"type: pushover, token: t, user: u, expire: 181m", "at most 3h"},
          {"type: ntfy, url: 'http://127.0.0.1/hunter2.'", "the topic"},
          {"type: webhook, url: 'http://127.0.0.1', headers: {X: \"hunter2\\nY: z\"}", "one line"},
          {"type: webhook, url: 'http://127.0.0.1', headers: {X hunter2: z}", "not a header name"},
          {"type: telegram, token: hunter2", "'chat' is required"},
          {"type: telegram, token: hunter2, chat: ops", "chat: expected"},
          {"type: telegram, token: hunter2/x, chat: 1", "a bot's token"},
          {"type: email, url: 'http://hunter2', from: a@b, to: a@b", "smtp:// or smtps://"},
          {"type: email, url: 'smtp://u:hunter2@h', from: a@b, to: a@b",
           "'username' and 'password'"},
          {"type: email, url: 'smtp://mail.invalid', from: a@b, to: []", "must not be empty"},
          {"type: email, url: 'smtp://mail.invalid', from: a@b, to: 'a@b, c@d'",
           "to: expected one address"},
          {"type: email, url: 'smtp://mail.invalid', from: a@b, to: \"a@b\\r\\nRCPT TO:<c@d>\"",
           "one line"},
          {"type: email, url: 'smtp://mail.invalid', from: a@b, to: a@b, password: hunter2",
           "'username' or"},
          {"type: email, url: 'smtp://mail.invalid', from: a@b, to: a@b, username: u, password: "
           "hunter2, tls: none",
           "never sent without TLS"},
          {"type: webhook, url: 'http://127.0.0.1', body: [{a: '{agnet}'}]",
           "unknown placeholder 'agnet'; did you mean 'agent'?"},
          {"type: webhook, url: 'http://127.0.0.1', form: {a: '{txt}'}", "unknown placeholder"},
          {"type: webhook, url: 'http://127.0.0.1', body: {a: {agent}}", "needs quotes"},
          {"type: webhook, url: 'http://127.0.0.1', form: {a: [b]}", "expected a single value"},
          {"type: webhook, url: 'http://127.0.0.1/hunter2/{agent}'", "did you mean 'message_id'?"},
          {"type: webhook, url: 'http://127.0.0.1', body: a, form: {a: b}", "not both"},
          {"type: webhook, url: 'http://127.0.0.1', method: pots", "did you mean 'POST'?"},
          {"type: webhook, url: 'http://127.0.0.1', method: get, body: a", "a GET has no body"},
          {"type: webhook, url: 'http://127.0.0.1', audience: people", "needs a 'body'"},
          {"type: webhook, url: 'http://127.0.0.1', burst: 3", "'audience: people'"},
          {"type: alertmanager, urls: []", "must not be empty"},
          {"type: github, repo: name, token: hunter2", "OWNER/NAME"},
      });
}

TEST(ConfigError, InAToken) {
  ExpectErrors("tenants: {acme: {agents: a}}\ntokens:\n  - {token: hunter2, role: read}\n  - {}",
               {
                   {"{token: t}", "'role' is required"},
                   {"{token: t, role: admn}", "did you mean 'admin'?"},
                   {"{token: t, role: '${SECRET}'}", "unknown value"},
                   {"{token: t, role: read, tenant: acne}", "did you mean 'acme'?"},
                   {"{token: hunter2, role: admin}", "duplicate"},
                   {"hunter2", "expected a mapping"},
               });
}

TEST(ConfigError, InTheEnvironmentNamesTheVariable) {
  const std::array<std::string, 3> rows[] = {
      {"AGENT_DOWN_THRESHOLD_SECONDS", "soon", "expected a duration"},
      {"AGENT_CRASHLOOP_WINDOW_SECONDS", "0", "must be at least"},
      {"AGENT_CRASHLOOP_MIN_RESTARTS", "2.5", "expected a whole number"},
      {"DISCORD_ADMIN_WEBHOOK_URL", "hunter2", "expected a URL"},
      {"PUSHOVER_TOKEN", "hunter2", "needs PUSHOVER_USER"},
      {"PUSHOVER_USER", "hunter2", "needs PUSHOVER_TOKEN"},
  };
  for (const auto& row : rows) {
    const std::string error = ErrorIn("", {{row[0], row[1]}});
    EXPECT_PRED2(Mentions, error, "environment: " + row[0] + ": " + row[2]);
    EXPECT_FALSE(Mentions(error, "hunter2")) << error;
  }
}

// Each level names the one before ten times, in the `{}` of `shape`.
std::string AliasBomb(std::string_view shape) {
  std::string yaml = "x-0: &n0 {hint: x}\n";
  for (int level = 1; level <= 20; ++level) {
    const std::string aliases = Repeated(fmt::format("*n{}, ", level - 1), 10);
    yaml += fmt::format("x-{0}: &n{0} {1}\n", level, Replace(shape, "{}", aliases));
  }
  return yaml;
}

TEST(ConfigError, AliasesAndNestingCannotRunAway) {
  EXPECT_EQ(ErrorIn(AliasBomb("[{}]")), "") << "what is never used is never expanded";
  EXPECT_PRED2(Mentions, ErrorIn(AliasBomb("[{}]") + "agents: *n20"), "expected a mapping");
  EXPECT_PRED2(Mentions, ErrorIn(AliasBomb("{<<: [{}]}") + "defaults: *n20"), "too large");
  EXPECT_PRED2(Mentions,
               ErrorIn("x-a: &a " + Repeated("x", 100'000) + "\ndefaults: {log_command: [" +
                       Repeated("*a, ", 2000) + "]}"),
               "too large");
  EXPECT_EQ(ErrorIn("x-a: " + Repeated("[", 31) + Repeated("]", 31)), "");
  EXPECT_PRED2(Mentions, ErrorIn("x-a: " + Repeated("[", 32) + Repeated("]", 32)), "32 deep");
  EXPECT_PRED2(Mentions, ErrorIn(","), "not valid YAML");
}

}  // namespace
}  // namespace heartwatch
