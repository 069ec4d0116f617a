#include <gtest/gtest.h>

#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

const std::string kEveryFive = "cron: '*/5 * * * *', grace: 1m, max_runtime: 20m";

TEST(Slot, IsMetOnlyByARunThatBeganForIt) {
  ExpectEvents({
      {"a finish just before the next", kEveryFive,
       "1s type=run-started; 261s type=run-finished; 10m wait", "6m heartbeat-stale"},
      {"nor does a heartbeat of that run", kEveryFive,
       "1s type=run-started run_id=r; 270s run_id=r; 280s type=run-finished run_id=r; 10m wait",
       "6m heartbeat-stale"},
      {"a start just before it does", kEveryFive,
       "280s type=run-started; 290s type=run-finished; 20m wait", "11m heartbeat-stale"},
      {"one that passes during a run has its grace from the finish", kEveryFive,
       "1s type=run-started; 7m type=run-finished; 10m wait", "8m heartbeat-stale"},
      {"which is time enough for a scheduler that held it back", kEveryFive,
       "1s type=run-started; 7m type=run-finished; 421s type=run-started; 8m type=run-finished; "
       "10m wait",
       ""},
      {"a run that has been overtaken holds nothing back", kEveryFive,
       "1s type=run-started run_id=r; 5m type=run-started run_id=s; 6m type=run-finished run_id=s; "
       "15m wait",
       "11m heartbeat-stale"},
      {"a long run whose start was not watched", kEveryFive,
       "0s type=run-started run_id=r; 280s type=run-finished run_id=r; 290s pause-agent; 7m resume;"
       "580s type=run-finished run_id=s; 15m wait",
       "4m50s paused; 7m resumed; 11m heartbeat-stale"},
      {"a finish that waited out a gap is not of the run that overtook it", kEveryFive,
       "1s kill; 301s boot; 302s type=run-started run_id=s; 303s type=run-finished run_id=r;"
       "580s type=run-finished run_id=s; 15m wait",
       "11m heartbeat-stale"},
      {"but it may be of the retry of one that began before", "cron: '@hourly', grace: 10m",
       "1s type=run-started run_id=r; 1m kill; 4m boot; 5m type=run-finished run_id=s; 59m wait",
       ""},
      {"a long run whose start was lost", kEveryFive + ", early: 0s",
       "0s type=run-started run_id=r; 280s type=run-finished run_id=r; 610s type=run-finished "
       "run_id=s; 12m wait",
       "6m heartbeat-stale; 10m10s up; 11m10s heartbeat-stale"},
      {"what was missed during a hang is paged once",
       "cron: '@hourly', grace: 10m, max_runtime: 10m",
       "0s type=run-started; 90m type=run-finished; 119m wait", "10m run-overdue; 1h30m up"},
  });
}

TEST(Slot, IsNotMetByAPingAtTheEndOfTheRunBefore) {
  const std::string minutely = "cron: '* * * * *', grace: 45s";
  ExpectEvents({
      {"every run", minutely, "35s-10m/1m type=run-finished", ""},
      {"every second run", minutely, "35s-3m/2m type=run-finished",
       "1m45s heartbeat-stale; 2m35s up"},
      {"after one slow run", minutely,
       "35s type=run-finished; 65s type=run-finished; 95s type=run-finished; 3m wait",
       "2m45s heartbeat-stale"},
      {"a fast clock, to the last slot of the day", "cron: '*/5 0 * * *'",
       "295s-55m/5m type=run-finished; 5h wait", ""},
      {"a fast clock and a short grace", "cron: '@hourly', grace: 5m",
       "3595s-5h/1h type=run-finished", ""},
  });
}

TEST(Slot, IsStillOwedAfterAGap) {
  const std::string hourly = "cron: '@hourly', grace: 10m";
  ExpectEvents({
      {"before it", hourly, "0s type=run-finished; 50m restart; 119m wait",
       "1h10m heartbeat-stale"},
      {"within its grace", hourly, "0s type=run-finished; 65m restart; 119m wait",
       "1h15m heartbeat-stale"},
      {"across it", hourly, "0s type=run-finished; 55m kill; 90m boot; 119m wait",
       "1h40m heartbeat-stale"},
      {"a report that is sent again comes in time", "cron: '@hourly', grace: 0s",
       "0s type=run-finished; 10m restart; 55m kill; 90m boot; 91m type=run-finished; 119m wait",
       ""},
      {"a long run that ends near the slot makes no job frequent",
       "cron: '@hourly', grace: 10m, max_runtime: 1h",
       "0s type=run-started; 55m type=run-finished; 62m restart; 119m wait",
       "1h12m heartbeat-stale"},
      {"a frequent job has its next run", kEveryFive,
       "0s-1h/5m type=run-finished; 1m kill; 21m boot", ""},
  });
}

TEST(Slot, IsStillOwedAfterAStepOfTheClock) {
  const std::string monthly = "cron: '0 2 5 * *', grace: 1h";
  ExpectEvents({
      {"within its grace", monthly, "0s type=run-finished; 150m forward 1d; 2d wait",
       "3h heartbeat-stale"},
  });
}

TEST(Slot, IsNotOwedByAScheduleThatIsNew) {
  for (const bool restarts : {false, true}) {
    Rig rig("agents: [{id: a, cron: '0 0 * * *'}]");
    Play(rig, "0s type=run-finished; 12h wait");
    rig.Save();
    if (restarts) rig.Kill();
    rig.Reload("agents: [{id: a, cron: '0 4 * * *'}]");
    if (restarts) rig.Boot();
    Play(rig, "2d wait");
    EXPECT_EQ(rig.Events(), "1d5h heartbeat-stale") << restarts;
  }
}

TEST(Window, GivesAJobItsIntervalAfterwards) {
  ExpectEvents(
      {
          {"it runs", "interval: 1h, grace: 15m",
           "100m type=run-finished; 655m type=run-finished; 12h wait", ""},
          {"it does not", "interval: 1h, grace: 15m", "100m type=run-finished; 12h wait",
           "11h15m heartbeat-stale"},
          {"it was due before", "interval: 1h, grace: 15m", "55m type=run-finished; 12h wait",
           "2h10m heartbeat-stale"},
          {"a rare heartbeat", "interval: 1h, grace: 15m", "100m; 655m; 12h wait", ""},
          {"a service is down by the end", "", "115m; 12h wait", "2h5m heartbeat-stale"},
      },
      "maintenance: [{match: a, cron: '0 2 * * *', duration: 8h}]");
}

TEST(Job, IsNoPresenceHook) {
  Rig rig("");
  Play(rig,
       "0s @human-job type=run-finished; 0s @human-later,human-hook; 1m @human-later "
       "type=run-finished; 2d wait");
  EXPECT_EQ(rig.Events("human-job"), "1d1h heartbeat-stale");
  EXPECT_EQ(rig.Events("human-later"), "1d1h1m heartbeat-stale");
  EXPECT_EQ(rig.Events("human-hook"), "");
}

}  // namespace
}  // namespace heartwatch
