#include <gtest/gtest.h>

#include "evaluator/inquiry/review.h"
#include "evaluator/load/draft.h"
#include "tests/unit/inquiry/asking.h"

namespace heartwatch {
namespace {

// By way of a draft, as `check-config --against` goes.
Review Reviewed(Rig& rig, const std::string& yaml) {
  Scratch scratch;
  const std::string draft = Must(DraftOf(yaml, {scratch.Write("next.yaml", yaml), {}, "", ""}));
  const Core& core = rig.core();
  Proposal proposal{core.config(),
                    Must(ParseDraft(draft, *core.config())),
                    {},
                    BackdropOfReplay(core),
                    {rig.wall() + 1ms, 30 * 24h}};
  core.fleet().Scan("", "", [&](const Agent& agent) {
    proposal.subjects.emplace_back(agent);
    return true;
  });
  return Must(ReviewProposal(proposal, "", ViewerOf(rig), StoreOf(rig)));
}

struct Trial {
  const char* why;
  std::string settings;
  std::string script;
  const char* from;  // What the proposal replaces in the file,
  const char* to;    // and with what.
};

int64_t PagesIn(const Rig& rig) {
  int64_t pages = 0;
  for (const Attempt& attempt : rig.attempts())
    pages += std::ranges::count_if(attempt.delivery.members,
                                   [](auto& one) { return IsPage(one->notice); });
  return pages;
}

// The truth is a second service that has had the proposed file all along.
TEST(Replay, CountsThePagesThatEachFileReallySends) {
  const std::string hourly = "cron: '0 * * * *', grace: 10m, escalation: ladder";
  const std::string ran = " type=run-finished; ";
  const std::string timed =
      "0s-5h/1h type=run-started; 2m-2h2m/1h" + ran + "3h40m" + ran + "4h2m" + ran + "5h2m" + ran;
  const Trial rows[] = {
      {"a longer grace", hourly, "0s-2h/1h" + ran + "3h20m" + ran + "4h-6h/1h" + ran, "10m", "30m"},
      {"a shorter one", hourly, "0s" + ran + "1h5m" + ran + "2h-4h/1h" + ran, "10m", "2m"},
      {"another schedule", hourly, "0s-9h/1h" + ran, "'0 * * * *'", "'0,30 * * * *'"},
      {"an exit code", hourly, "0s" + ran + "1h type=run-finished exit_code=24; 2h-3h/1h" + ran,
       "grace:", "ok_exit_codes: [0, 24], grace:"},
      {"a run's length", hourly + ", max_runtime: 20m", timed, "20m", "50m"},
      {"runs that are no longer kept whole", hourly + ", keep_runs: 2",
       "0s" + ran + "1h20m" + ran + "2h-9h/1h" + ran, "10m", "30m"},
      {"one of those that hung", hourly + ", keep_runs: 2, max_runtime: 20m",
       "0s-9h/1h type=run-started; 2m" + ran + "2h2m-9h2m/1h" + ran, "ladder", "none"},
      {"a service's threshold", "threshold: 10m, escalation: ladder",
       "0s-1h/5m; 1h25m-2h/5m; 5h-6h/5m; ", "10m", "30m"},
      {"a route", "threshold: 10w, escalation: chat", "0s; 1h status=failed; 7h; ",
       "escalation: chat", "escalation: ladder"},
      {"a service that must make progress", "threshold: 2h, max_success_age: 90m, escalation: chat",
       "0s last_success=1; 30m last_success=2 status=failed; 1h last_success=3; 2h last_success=4; "
       "3h last_success=5 status=failed; 4h last_success=6 status=failed; 270m last_success=7; ",
       "escalation: chat", "escalation: ladder"},
      {"one that must have two instances", "threshold: 10m, min_instances: 2, escalation: chat",
       "0s-9h/5m instance=b; 0s-55m/5m instance=c; 1h instance=c status=failed; "
       "65m-235m/5m instance=c; 4h-6h/5m instance=c status=failed; 365m-9h/5m instance=c; ",
       "escalation: chat", "escalation: ladder"},
      {"an acknowledgement", "threshold: 10w, escalation: chat",
       "0s; 1h status=failed; 150m ack; 7h; ", "escalation: chat", "escalation: ladder"},
      {"a silence", "threshold: 10w, escalation: chat",
       "0s silence 2h; 1h status=failed; 90m; 3h status=failed; 5h; ", "escalation: chat",
       "escalation: ladder"},
      {"a pause", hourly, "0s" + ran + "1m pause-agent; 5h" + ran + "6h20m" + ran, "10m", "30m"},
      {"a gap", hourly, "0s" + ran + "50m kill; 65m boot; 2h" + ran + "3h20m" + ran, "10m", "30m"},
      {"a gap before later ones", hourly,
       "0s" + ran + "50m kill; 90m boot; 95m" + ran + "2h-6h/1h" + ran +
           "150m-330m/90m restart; 7h20m" + ran,
       "10m", "30m"},
      {"a parent", "threshold: 10m, escalation: chat", "0s-1h/5m @a,host; 2h-3h/5m @a,host; ",
       "threshold:", "depends_on: [host], threshold:"},
      {"a learned schedule", "interval: 1d, escalation: chat",
       "0s-20d/1h" + ran + "20d6h-21d/1h" + ran, "1d", "auto"},
  };
  for (const Trial& row : rows) {
    const std::string proposed = WithReceivers(Replace(row.settings, row.from, row.to));
    Rig running(WithReceivers(row.settings));
    Rig truth(proposed);
    for (Rig* rig : {&running, &truth}) Play(*rig, row.script.substr(0, row.script.size() - 2));
    const PageCounts really{PagesIn(running), PagesIn(truth)};
    EXPECT_NE(really[0], really[1]) << row.why;
    EXPECT_EQ(Reviewed(running, proposed).replay.pages, really) << row.why;

    const Review same = Reviewed(running, running.yaml());
    EXPECT_TRUE(same.changes.empty() && same.replay.agents.empty()) << row.why;
    EXPECT_EQ(same.summary, "In the last 30 days this would have sent the same pages.");
  }
}

TEST(Replay, SaysWhetherAFailureWouldHaveGoneUnpaged) {
  const std::string yaml = WithReceivers("cron: '0 * * * *', grace: 10m, escalation: chat");
  Rig rig(yaml);
  Play(rig,
       "0s type=run-finished; 1h20m type=run-finished; 2h-9h/1h type=run-finished; "
       "10h type=run-finished exit_code=1; 11h type=run-finished");
  EXPECT_EQ(Reviewed(rig, Replace(yaml, "10m", "30m")).summary,
            "In the last 30 days this would have sent 1 fewer page, all for `a`, and lost none for "
            "a run that failed.");
  const Review lenient = Reviewed(rig, Replace(yaml, "grace:", "max_failed_runs: 1, grace:"));
  EXPECT_PRED2(Mentions, lenient.summary, "and paged nobody for 1 reported failure.");
  EXPECT_PRED2(Mentions, lenient.details.at(0), "none for 1 failure, on Tue 5 Jan 10:00 UTC");
}

TEST(Replay, ListsTheAgentsThatAreAddedRemovedAndRerouted) {
  Rig rig(WithReceivers("escalation: chat", "agents: [{id: old}, {id: kept}]"));
  const Review review = Reviewed(
      rig, WithReceivers("escalation: chat",
                         "agents: [{id: new}, {id: kept, escalation: ladder, min_instances: 2}]"));
  std::vector<std::string> changes(review.changes.size());
  std::ranges::transform(review.changes, changes.begin(), ChangeInWords);
  ASSERT_EQ(changes.size(), 4);
  EXPECT_PRED2(Mentions, changes[0], "Added: `new`.");
  EXPECT_PRED2(Mentions, changes[1], "Removed: `old`.");
  EXPECT_PRED2(Mentions, changes[2], "Rerouted: `kept`, to `chat` at once; `oncall` after 1h");
  EXPECT_EQ(changes[3], "Changed for `kept`: `min_instances` from `1` to `2`.");
  EXPECT_PRED2(Mentions, Join(review.caveats, " "), "`min_instances` cannot be tried");
}

TEST(Draft, HasNoSecretAndNoFreeText) {
  Scratch scratch;
  scratch.Write("secret", "SECRET-in-a-file");
  scratch.Write("team.yaml", "agents: [{id: included, key_file: secret, grace: '${GRACE}'}]");
  std::string text_keys;
  for (const char* key : {"name", "tags", "description", "runbook_url", "hint", "crashloop_hint",
                          "expected_version", "failure_words", "success_words", "start_words"})
    text_keys += std::string(key) + ": SECRET, ";
  const std::string file = scratch.Write("main.yaml", R"(
include: team.yaml
external_url: https://SECRET.example.org
database_url: postgresql://SECRET@db/heartwatch
tokens: [{token: SECRET-token, role: admin}]
sign_in: {secret: SECRET-proxy, grants: [{user: SECRET, role: read}]}
self: {ping_url: 'https://example.org/SECRET'}
calendars: {rota: {url: 'https://example.org/SECRET.ics'}}
x-anchors: &shared {key: '${KEY}', labels: {a: SECRET}, log_command: [SECRET], stop_command: [SECRET]}
agents: [{<<: *shared, )" + text_keys + R"(id: 'a$${b}'}]
receivers:
  hook: {type: webhook, url: 'https://example.org/SECRET', headers: {X-Key: SECRET}, audience: people, body: {a: SECRET}}
  phone: {type: pushover, token: SECRET, user: SECRET})");
  const ConfigSource source{file, {{"KEY", "SECRET-key"}, {"GRACE", "7m"}}, "", ""};
  const std::string draft = Must(DraftOf(Must(ReadFile(source.file, 1 << 20)), source));
  EXPECT_FALSE(Mentions(draft, "SECRET")) << draft;

  const ConfigPtr whole = Must(LoadConfig(source));
  const ConfigPtr read = Must(ParseDraft(draft, Config()));
  EXPECT_EQ(KeysOf(read->declared), KeysOf(whole->declared));
  EXPECT_EQ(Resolver(read).SettingsFor("included", false)->grace, 7min);
  EXPECT_EQ(read->FindReceiver("hook")->audience(), Audience::kPeople);
}

TEST(Draft, ReadsNothingOfTheServers) {
  const std::pair<const char*, const char*> rows[] = {
      {"include: /etc/passwd", "unknown key 'include'"},
      {"agents: [{id: a, key_file: /etc/passwd}]", "a draft cannot name a file"},
      {"calendars: {a: {file: /etc/passwd}}", "a draft cannot name a file"},
      {"agents: [{id: '${HOME}'}]", "HOME is not set"},
      {"receivers: {a: {type: ntfy, url_file: /etc/passwd}}", "unknown key 'url_file'"},
  };
  for (const auto& [draft, cause] : rows)
    EXPECT_PRED2(Mentions, Cause(ParseDraft(draft, Config()).status()), cause);
}

TEST(Draft, HasWhatTheServersEnvironmentGives) {
  const ConfigPtr running = Must(ParseConfig(
      "", {"",
           {{"NTFY_URL", "https://example.org/topic"}, {"AGENT_DOWN_THRESHOLD_SECONDS", "30"}},
           "",
           ""}));
  const auto settings = Resolver(Must(ParseDraft("{}", *running))).SettingsFor("a", false);
  EXPECT_EQ(settings->Threshold(), 30s);
  EXPECT_EQ(settings->escalation->at(0).notify, std::vector<std::string>{"ntfy"});
}

TEST(Replay, PagesNoSilenceThatALateParentHeld) {
  const std::string yaml = WithReceivers(
      "escalation: chat",
      "agents: [{id: host, interval: 1m, grace: 19m}, {id: a, threshold: 4m, depends_on: [host]}]");
  Rig rig(yaml);
  Play(rig, "0s-10m/1m @host,a; 20m-30m/1m @host,a");
  EXPECT_EQ(PagesIn(rig), 0);
  EXPECT_EQ(Reviewed(rig, yaml).replay.pages, PageCounts());
}

}  // namespace
}  // namespace heartwatch
