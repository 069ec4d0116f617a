#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

// A host that tells `chat`, and its jobs, which by default tell `oncall`.
std::string HostWithJobs(std::string_view jobs, std::string_view more = "") {
  return WithReceivers(
      "escalation: [{notify: oncall}], depends_on: host",
      fmt::format("{}agents:\n- {{id: host, threshold: 2m, escalation: chat}}\n{}", more, jobs));
}

const std::string kAtOne = "- {id: a, cron: '0 1 * * *', grace: 20m}\n";
const std::string kReboot = "0s-55m/1m @host; 65m-3h/1m @host";
const std::string kOutage = "0s-55m/1m @host; 3h-5h/1m @host";

TEST(MissedRun, BehindACauseIsToldOnceThatIsBack) {
  const struct {
    const char* why;
    std::string jobs;
    std::string script;
    const char* want;
  } rows[] = {
      {"at its deadline", kAtOne, kReboot, "1h20m oncall down"},
      {"or after its grace", kAtOne, kOutage,
       "1h20m oncall down; 3h oncall recovered; 3h20m oncall down"},
      {"across a restart", kAtOne, kOutage + "; 2h restart",
       "1h20m oncall down; 3h oncall recovered; 3h20m oncall down"},
      {"not if it has run by then", kAtOne, kOutage + "; 199m type=run-finished",
       "1h20m oncall down; 3h oncall recovered"},
      {"or has begun to", kAtOne, kOutage + "; 199m type=run-started; 210m type=run-finished",
       "1h20m oncall down; 3h oncall recovered"},
      {"its next slot does not hide it", "- {id: a, cron: '@hourly', grace: 10m}\n",
       kReboot + "; 2h-3h/1h type=run-finished", "1h15m oncall down; 2h oncall recovered"},
      {"unless that is within its grace", "- {id: a, cron: '@hourly'}\n",
       kReboot + "; 121m-3h/1h type=run-finished", ""},
      {"a job with an interval", "- {id: a, interval: 1h, grace: 10m}\n",
       "0s type=run-finished;" + kReboot, "1h15m oncall down"},
      {"one message", kAtOne + "- {id: b, cron: '0 2 * * *', grace: 50m}\n", kOutage,
       "1h20m oncall down; 2h50m oncall reminder; 3h oncall recovered; 3h20m oncall down x2"},
      {"which waits for a later deadline", kAtOne + "- {id: b, cron: '3 1 * * *', grace: 20m}\n",
       kReboot, "1h23m oncall down x2"},
      {"but not for another team's job",
       kAtOne + "- {id: b, cron: '0 1 * * *', grace: 5m, escalation: chat}\n", kOutage,
       "1h20m oncall down; 3h oncall recovered; 3h20m oncall down"},
  };
  for (const auto& row : rows) {
    Rig rig(HostWithJobs(row.jobs));
    Play(rig, row.script);
    std::vector<std::string> words;
    for (const Attempt& attempt : rig.AttemptsAt("oncall")) words.push_back(attempt.Words());
    EXPECT_EQ(Join(words, "; "), row.want) << row.why;
  }
}

TEST(MissedRun, InASilenceIsNotPutDownToALaterCause) {
  Rig rig(HostWithJobs(kAtOne));
  Play(rig, "0s-90m/1m @host; 1h silence 1h; 100m wait");
  rig.Reload(HostWithJobs("- {id: a, cron: '0 1 * * *', grace: 20h}\n"));
  rig.Reload(HostWithJobs(kAtOne));
  rig.RunTo(3h);
  ASSERT_EQ(rig.AttemptsAt("oncall").size(), 1);
  EXPECT_EQ(rig.AttemptsAt("oncall")[0].delivery.first().event.agent, "a");
}

TEST(MissedRun, IsNamedByItsCauseAndThenByItself) {
  Rig rig(HostWithJobs("- {match: '?', escalation: chat}\n" + kAtOne +
                       "- {id: b, cron: '5 1 * * *', grace: 20m}\n"));
  Play(rig, kOutage + "; 5h wait");
  ASSERT_EQ(rig.Messages(),
            "57m chat down; 1h57m chat reminder; 3h chat recovered; 3h20m chat down x2");
  EXPECT_PRED2(Mentions, rig.attempts()[1].Text(), "**2 jobs** behind it missed a run: `a`, `b`.");
  EXPECT_PRED2(Mentions, rig.attempts()[2].Text(), "**2 jobs** behind it missed a run: `a`, `b`.");
  EXPECT_PRED2(Mentions, rig.attempts()[3].Text(),
               "MISSED A RUN** (during an outage of `host`)\n`a`, `b`");
}

TEST(MissedRun, IsInTheFirstPageOfACauseThatItWaitedFor) {
  Rig rig(WithReceivers(
      "escalation: chat",
      "agents: [{id: host}, {id: a, cron: '0 1 * * *', grace: 1m, depends_on: host}]"));
  Play(rig, "0s-54m/1m @host; 3h wait");
  ASSERT_EQ(rig.Messages(), "1h4m chat down");
  EXPECT_PRED2(Mentions, rig.attempts()[0].Text(), "missed a run: `a`");
}

TEST(MissedRun, OfAFrequentJobDoesNotPageItsCauseAgain) {
  Rig rig(HostWithJobs("- {id: a, cron: '*/5 * * * *', grace: 5m, escalation: chat}\n"));
  Play(rig, kOutage + "; 0s-55m/5m type=run-finished; 3h-5h/5m type=run-finished");
  EXPECT_EQ(rig.Messages(), "57m chat down; 3h chat recovered");
}

TEST(MissedRun, IsToldAfterHeartwatchWasCutOff) {
  Rig rig(WithReceivers("escalation: chat", "agents: [{id: job, cron: '0 1 * * *'}]"));
  Play(rig, "0s-50m/5m @a,b,c,d,e; 65m-3h/5m @a,b,c,d,e");
  ASSERT_EQ(rig.Messages(), "1h chat down; 1h5m chat recovered; 2h chat down");
  EXPECT_PRED2(Mentions, rig.attempts()[2].Text(), "while heartwatch was cut off");
}

TEST(MissedRun, IsNamedToNoOtherTenant) {
  Rig rig(
      HostWithJobs("- {match: '?', escalation: chat}\n" + kAtOne + "- {id: b, cron: '0 1 * * *'}\n",
                   "tenants: {acme: {agents: [host, a], notify: oncall}}\n"));
  Play(rig, kOutage + "; 5h wait");
  const std::vector<Attempt> told = rig.AttemptsAt("oncall");
  EXPECT_TRUE(std::ranges::any_of(told, [](const Attempt& one) {
    return Mentions(one.Text(), "**1 job** behind it missed a run: `a`.");
  }));
  for (const Attempt& one : told) EXPECT_FALSE(Mentions(one.Text(), "`b`")) << one.Text();
}

TEST(Recovery, SaysHowManyRunsWereMissedOrFailed) {
  const Story stories[] = {
      {"", "cron: '@hourly', grace: 10m", "0s type=run-finished; 4h type=run-finished",
       "It missed **3 runs**."},
      {"", "cron: '*/10 * * * *'", "0s type=run-finished; 2h type=run-finished",
       "It missed **11 runs**."},
      {"", "max_failed_runs: 1",
       "0s-2m/1m type=run-finished exit_code=1; 3m restart; 4m type=run-finished",
       "It failed **3 runs**."},
      {"", "cron: '@hourly', grace: 10m",
       "0s type=run-finished; 2h type=run-finished exit_code=1; 3h type=run-finished",
       "It missed **1 run** and failed **1 run**."},
  };
  for (const Story& story : stories) {
    Rig rig(WithReceivers("escalation: chat, " + story.settings));
    Play(rig, story.script);
    EXPECT_PRED2(Mentions, rig.attempts().back().Text(), story.want);
  }
}

TEST(Reminder, HasTheLatestExitCode) {
  for (const char* settings :
       {"", ", max_failure_rate: {percent: 10, window: 1d}", ", interval: 10m"}) {
    Rig rig(WithReceivers(std::string("escalation: [{notify: chat, repeat: 1h}]") + settings));
    Play(rig, "0s type=run-finished exit_code=1; 5m type=run-finished exit_code=7; 61m wait");
    ASSERT_EQ(rig.attempts().back().Words(), "1h chat reminder") << settings;
    EXPECT_PRED2(Mentions, rig.attempts().back().Text(), "exit code **7**");
  }
}

}  // namespace
}  // namespace heartwatch
