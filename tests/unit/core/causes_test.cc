#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

struct Outage {
  const char* why;
  std::string agents;
  const char* script;
  const char* want;
};

// Such as "2m chat down host".
std::string WhoHeardOfWhom(const Rig& rig) {
  std::vector<std::string> lines;
  for (const Attempt& attempt : rig.attempts()) {
    if (attempt.result == Result::kRetry) continue;
    const Notification& first = attempt.delivery.first();
    lines.push_back(fmt::format("{} {}{}", attempt.Words(), first.event.agent,
                                first.cause.empty() ? "" : "<" + first.cause));
  }
  return Join(lines, "; ");
}

void ExpectOutages(std::initializer_list<Outage> outages, const std::string& more = "") {
  for (const Outage& outage : outages) {
    Rig rig(WithReceivers("escalation: chat", kHook + more + "agents:\n" + outage.agents));
    Play(rig, outage.script);
    EXPECT_EQ(WhoHeardOfWhom(rig), outage.want) << outage.why;
  }
}

const std::string kHost = "- {id: host, threshold: 2m}\n";
const std::string kBehindHost = kHost + "- {match: [a, b], threshold: 6m, depends_on: [host]}\n";
const std::string kSlowHost =
    "- {id: host, interval: 1m, grace: 9m}\n- {match: a, threshold: 4m, depends_on: host}\n";

TEST(Parent, ExplainsTheSilenceOfWhatDependsOnIt) {
  ExpectOutages({
      {"one page", kBehindHost, "0s @host,a,b; 1h wait", "2m chat down host"},
      {"across a restart", kBehindHost, "0s @host,a,b; 10m restart; 11m reload; 1h wait",
       "2m chat down host"},
      {"one recovery", kBehindHost, "0s @host,a,b; 20m-1h/1m @host; 25m-1h/1m @a,b",
       "2m chat down host; 20m chat recovered host"},
      {"one that stays silent", kBehindHost, "0s @host,a,b; 20m-1h/1m @host,b",
       "2m chat down host; 20m chat recovered host; 26m chat down a"},
      {"a deadline just after the recovery", kBehindHost, "0s @host,a; 5m-1h/1m @host; 7m-1h/1m @a",
       "2m chat down host; 5m chat recovered host"},
      {"and heartwatch restarts meanwhile", kBehindHost,
       "0s @host,a; 20m-1h/1m @host; 22m restart; 23m-27m/1m reload",
       "2m chat down host; 20m chat recovered host; 28m chat down a"},
      {"but only later", kBehindHost, "0s @host,a; 0s silence 40m; 20m-1h/1m @host; 39m restart",
       "2m chat down host; 20m chat recovered host; 40m chat down a"},
      {"a parent that outlived it, across two absences", kBehindHost,
       "0s @a; 0s silence 30m; 0s-19m/1m @host; 61s kill; 70s boot; 20m kill; 40m boot; 41m-1h/1m "
       "@host",
       "46m chat down a"},
      {"a page that a silence takes back has not failed",
       kHost + "- {id: a, threshold: 6m, depends_on: host, escalation: ladder}",
       "0s @host,a; 65m answer oncall retry; 67m silence 20m *; 80m answer oncall delivered; 2h "
       "wait",
       "2m chat down host; 1h27m oncall down loud host"},
      {"a run that starts as it recovers",
       kHost + "- {id: a, interval: 1h, max_runtime: 5m, depends_on: host}",
       "0s @host; 20m @host; 20m type=run-started; 1230s-1h/30s @host",
       "2m chat down host; 20m chat recovered host; 25m chat down a"},
      {"a parent that is well", kBehindHost, "0s-1h/1m @host; 0s @a", "6m chat down a"},
      {"a parent that is unknown", "- {match: a, depends_on: [typo]}", "0s; 1h wait",
       "10m chat down a"},
      {"a parent that reports its failure", kBehindHost, "0s-1h/1m @host status=failed; 0s @a",
       "0s chat down host"},
      {"never what it reports itself", kBehindHost, "0s @host,a; 10m-1h/1m @a status=failed",
       "2m chat down host; 10m chat down a"},
      {"silence after that is no news", kBehindHost,
       "0s @host; 0s @a status=failed; 20m-1h/1m @host",
       "0s chat down a; 2m chat down host; 20m chat recovered host; 26m chat escalation a"},
      {"one that did without it", kBehindHost, "0s @host; 0s-30m/1m @a; 1h wait",
       "2m chat down host; 36m chat down a"},
      {"it goes down again", kBehindHost, "0s @host,a; 20m @host; 40m-1h/1m @host; 41m-1h/1m @a",
       "2m chat down host; 20m chat recovered host; 22m chat down host; 40m chat recovered host"},
      {"it is archived", "- {match: a, threshold: 2m}\n- {match: b, depends_on: a}",
       "0s @a,b; 20m archive; 1h wait", "2m chat down a; 30m chat down b"},
      {"the same deadline", "- {match: a, depends_on: host}", "0s @a,host; 1h wait",
       "10m chat down host"},
      {"through another", kBehindHost + "- {id: c, threshold: 4m, depends_on: a}",
       "0s @host,a,c; 1h wait", "2m chat down host"},
      {"which then stays down", kBehindHost + "- {id: c, threshold: 4m, depends_on: a}",
       "0s @host,a,c; 20m-1h/1m @host",
       "2m chat down host; 20m chat recovered host; 26m chat down a"},
      {"among its own dependents", "- {match: '*', depends_on: host}", "0s @host,a; 1h wait",
       "10m chat down host"},
      {"a second cause right after the first",
       kBehindHost + "- {id: c, threshold: 4m, depends_on: a}",
       "0s @host,a,c; 20m-1h/1m @host; 40m-1h/1m @a; 43m-1h/1m @c",
       "2m chat down host; 20m chat recovered host; 26m chat down a; 40m chat recovered a"},
      {"an overdue run",
       kBehindHost + "- {id: job, interval: 1h, max_runtime: 5m, depends_on: host}",
       "0s @host; 0s @job type=run-started; 1h wait", "2m chat down host"},
  });
}

TEST(Parent, ThatFlapsHidesNoDeath) {
  Rig rig(WithReceivers("escalation: chat", "agents:\n" + kBehindHost));
  Play(rig, "0s @a; 0s-1h/4m @host");
  EXPECT_PRED2(Mentions, WhoHeardOfWhom(rig), "chat down a");
}

TEST(Parent, ThatIsLateIsWaitedFor) {
  ExpectOutages({
      {"until its deadline", kSlowHost, "0s @host,a; 1h wait", "10m chat down host"},
      {"both come back", kSlowHost, "0s @host,a; 5m-1h/1m @host; 6m-1h/1m @a", ""},
      {"only the parent does", kSlowHost, "0s @host,a; 5m-1h/1m @host", "7m chat down a"},
      {"just before that deadline", kSlowHost, "0s @host,a; 570s-1h/50s @host",
       "11m30s chat down a"},
      {"it was back before the agent's", kSlowHost, "0s @host,a; 230s-1h/1m @host; 5m-1h/1m @a",
       ""},
      {"down but for a pause", kBehindHost,
       "0s @host,a; 10s pause 1h; 1h100s-2h/1m @host; 1h7m-2h/1m @a", ""},
      {"not if it was well for long after",
       "- {id: host, interval: 1s, grace: 1h}\n- {match: a, depends_on: host}",
       "0s @a; 0s-9m/1s @host; 20m wait", "10m chat down a"},
  });
}

TEST(Parent, SaysHowManyAreBehindIt) {
  Rig rig(WithReceivers("escalation: chat",
                        "agents:\n" + kBehindHost + "- {id: c, depends_on: [a, b]}"));
  Play(rig, "0s @host,a,b,c; 1h wait");
  EXPECT_PRED2(Mentions, rig.AttemptsAt("chat").at(0).Text(), "**3 agents are** behind it");
  EXPECT_EQ(rig.Count(EventType::kDown), 4U);
  const std::optional<Hold> hold = rig.core().HoldOf(rig.core().fleet().Get("c"), rig.now());
  EXPECT_EQ(hold.value().by, Hold::By::kCause);
  EXPECT_EQ(hold->cause, "host");
}

TEST(Cause, NeverLosesRouting) {
  const auto behind = [](std::string_view steps) {
    return fmt::format("{}- {{match: [a, b], escalation: {}}}\n", kBehindHost, steps);
  };
  const std::string siren =
      behind("[{notify: chat}, {after: 5m, notify: phone, urgency: emergency}]");
  ExpectOutages({
      {"a critical agent rings the phone, once", siren, "0s @host,a,b; 30m-1h/1m @host,a,b",
       "2m chat down host; 11m phone down emergency host; 30m chat recovered host; 30m phone "
       "cancel host; 30m phone recovered host"},
      {"a higher urgency", behind("[{notify: chat, urgency: loud}]"), "0s @host,a,b; 1h wait",
       "2m chat down host; 6m chat escalation loud host"},
      {"the same steps", "- {match: '*', escalation: ladder}\n" + kSlowHost, "0s @host,a; 2h wait",
       "10m chat down host; 1h10m oncall escalation loud host"},
      {"reminders", behind("[{notify: phone, repeat: 20m}]"), "0s @host,a; 1m @b; 50m wait",
       "2m chat down host; 6m phone down host; 26m phone reminder host; 46m phone reminder host"},
      {"a dead channel", behind("[{notify: oncall}, {after: 1h, notify: phone}]"),
       "0s answer oncall retry; 0s @host,a,b; 30m wait", "2m chat down host; 11m phone down host"},
      {"webhooks hear of each", behind("[{notify: [chat, hook]}]"),
       "0s @host,a,b; 20m-30m/1m @host,b",
       "2m chat down host; 6m hook down a<host; 6m hook down b<host; 20m chat recovered host; 20m "
       "hook recovered b<host; 26m chat down a; 26m hook escalation a"},
      {"acknowledging it covers them", siren, "0s @host,a; 3m ack host; 1h wait",
       "2m chat down host; 3m chat acknowledged host"},
      {"and so does a silence", siren, "0s @host,a; 0s silence 30m host; 1h wait",
       "30m chat down host; 35m phone down emergency host"},
      {"an agent's own silence", siren, "0s @host,a; 0s silence 2h; 1h wait", "2m chat down host"},
  });
}

TEST(Cause, ThatChangesHandsIsRoutedAgain) {
  ExpectOutages(
      {{"from the host to what stays down behind it",
        kBehindHost + "- {id: c, threshold: 4m, depends_on: a, escalation: [{notify: phone}]}",
        "0s @host,a,c; 20m-1h/1m @host",
        "2m chat down host; 4m phone down host; 20m chat recovered host; 20m phone recovered host; "
        "26m chat down a; 26m phone down a"}});
}

TEST(Cause, ProvesNoAbsenceAndProlongsNoReport) {
  const std::string outage = "0s-4m/1m @host; 50m-90m/1m @host;";
  const struct {
    const char* why;
    const char* settings;
    const char* script;
    const char* want;
  } rows[] = {
      {"progress", "max_success_age: 12m",
       "0s-4m/1m last_success=1; 51m type=started; 52m-90m/1m type=run-finished",
       "14m heartbeat-stale; 51m up"},
      {"a degraded spell", "", "0s-4m/1m status=degraded; 51m-90m/1m",
       "14m heartbeat-stale; 51m up"},
      {"a crashloop", "kind: scale-to-zero", "0s-2m/1m type=started; 55m-90m/5m type=started",
       "2m crashloop"},
      {"a failed instance", "",
       "0s-4m/1m instance=1 status=failed; 51m-90m/1m instance=2; 52m-90m/1m instance=1 "
       "status=failed",
       "0s failed"},
  };
  for (const auto& row : rows) {
    Rig rig(fmt::format("agents:\n{}- {{id: a, depends_on: host, {}}}", kHost, row.settings));
    Play(rig, outage + row.script);
    EXPECT_EQ(rig.Events(), row.want) << row.why;
  }
}

TEST(Cause, OpensOneTicket) {
  ExpectOutages({{"for all", kBehindHost + "- {match: [a, b], escalation: [{notify: tickets}]}",
                  "0s @host,a,b; 1h wait", "2m chat down host; 6m tickets down host"}},
                kTickets);
}

TEST(Cause, IsNotNamedToATenantThatMayNotSeeIt) {
  ExpectOutages({{"one of its own stands for all", kBehindHost, "0s @host,a,b; 1h wait",
                  "2m chat down host; 6m oncall down a<n/a"}},
                "tenants: {acme: {agents: [a, b], notify: oncall}}\n");
  ExpectOutages({{"unless it is the tenant's too", kBehindHost, "0s @host,a,b; 1h wait",
                  "2m chat down host; 2m oncall down host"}},
                "tenants: {acme: {agents: '*', notify: oncall}}\n");
}

TEST(CutOff, IsOneIncident) {
  ExpectOutages({
      {"five", " []", "0s @a,b,c,d,e; 30m-1h/1m @a; 39m-1h/1m @b,c,d,e",
       "10m chat down heartwatch; 30m chat recovered heartwatch"},
      {"four are not enough", " []", "0s @a,b,c,d; 1h wait",
       "10m chat down a; 10m chat down b; 10m chat down c; 10m chat down d"},
      {"one stays silent", " []", "0s @a,b,c,d,e; 20m restart; 30m-1h/1m @b,c,d,e",
       "10m chat down heartwatch; 30m chat recovered heartwatch; 40m chat down a"},
      {"they beat at different times", " []", "0s @a; 1m @b; 2m @c; 3m @d; 4m @e; 1h wait",
       "10m chat down heartwatch"},
      {"someone else is heard", " []", "0s @a,b,c,d,e; 0s-1h/5m @f",
       "10m chat down a; 10m chat down b; 10m chat down c; 10m chat down d; 10m chat down e"},
      {"a death beside slow agents", "- {match: '?', threshold: 1d}\n- {id: a, threshold: 2m}",
       "0s @a,b,c,d,e,f; 1h wait", "2m chat down a"},
      {"after heartwatch was away", "- {id: a, threshold: 2m}",
       "0s @a,b,c,d,e,f; 1m kill; 30m boot; 33m wait", "32m chat down a"},
      {"someone was heard just after a gap", " []",
       "0s @a,b,c,d,e,f; 1m kill; 30m boot; 1810s @f; 1h wait", "40m chat down heartwatch"},
      {"a gap renews the others' allowances", "- {match: '?', interval: 1m, grace: 9m}",
       "0s @a; 1m restart; 2m @b,c,d,e,f; 10m restart; 1h wait", "11m1ms chat down heartwatch"},
      {"workers do not count", "- {match: '[b-z]', kind: scale-to-zero}",
       "0s @a,b,c,d,e,f; 1h wait", "10m chat down a"},
      {"nor do silenced agents", " []", "0s silence 30m [b-z]; 0s @a,b,c,d,e,f; 20m wait",
       "10m chat down a"},
      {"until that ends", " []", "0s silence 30m ?; 0s @a,b,c,d,e; 1h wait",
       "30m chat down heartwatch"},
      {"even for a parent", "- {match: '[a-c]', depends_on: x}",
       "0s silence 30m ?; 0s @a,b,c,d,e,x; 1h wait", "30m chat down heartwatch"},
      {"one parent explains more", kHost + "- {match: '?', threshold: 2m, depends_on: host}",
       "0s @a,b,c,d,e,host; 1h wait", "2m chat down host"},
      {"two do not", "- {match: '[a-c]', depends_on: x}\n- {match: '[d-f]', depends_on: y}",
       "0s @a,b,c,d,e,f,x,y; 1h wait", "10m chat down heartwatch"},
      {"a critical agent", "- {id: e, escalation: [{notify: phone, urgency: emergency}]}",
       "0s @a,b,c,d,e; 1h wait", "10m chat down heartwatch; 10m phone down emergency heartwatch"},
  });
}

TEST(StopCommand, NeverRunsForASilenceThatMayBeShared) {
  const struct {
    const char* why;
    const char* script;
    const char* want;
  } rows[] = {
      {"a lone death", "0s @a; 0s-1h/1m @host,b,c,d", "10m heartbeat-stale; 10m stop ran"},
      {"behind a parent", "0s @a,host; 0s-1h/1m @b,c,d", "10m heartbeat-stale"},
      {"which it outlasts", "0s @a,host; 0s-1h/1m @b,c,d; 20m-1h/1m @host",
       "10m heartbeat-stale; 30m stop ran"},
      {"a large part is late", "0s @a,b,c; 0s-1h/1m @host,d,e,f,g",
       "10m heartbeat-stale; 10m stop skipped"},
      {"others that are only just due", "0s @a; 0s-1h/1m @host; 290s @b,c,d; 610s-1h/1m @b,c,d",
       "10m heartbeat-stale; 10m stop ran"},
      {"but not for old deaths", "0s @b,c; 0s-20m/1m @a; 0s-1h/1m @host,d",
       "30m heartbeat-stale; 30m stop ran"},
      {"its own report still counts", "0s @host,b,c; 0s-9m/1m @a; 11m status=failed",
       "11m failed; 11m stop ran"},
  };
  for (const auto& row : rows) {
    Rig rig("agents: [{id: a, depends_on: host, stop_command: [stop]}]");
    Play(rig, row.script);
    EXPECT_EQ(rig.Events(), row.want) << row.why;
  }
}

}  // namespace
}  // namespace heartwatch
