#include <gtest/gtest.h>

#include "tests/unit/support/story.h"

namespace heartwatch {
namespace {

TEST(Pause, ExpectsNothingAndThenTimesAfresh) {
  ExpectEvents({
      {"silence", "", "0s; 1m pause-agent; 9d wait", "1m paused"},
      {"resumed by hand", "", "0s; 1m pause-agent; 1h resume; 2h wait",
       "1m paused; 1h resumed; 1h10m heartbeat-stale"},
      {"resumed by a report", "", "0s; 1m pause-agent; 1h; 2h wait",
       "1m paused; 1h resumed; 1h10m heartbeat-stale"},
      {"by a failure, which counts", "", "0s; 1m pause-agent; 1h status=failed",
       "1m paused; 1h resumed; 1h failed"},
      {"but not by shutting down", "", "0s; 1m pause-agent; 2m type=stopped; 2h wait", "1m paused"},
      {"nor if it is manual", "",
       "0s; 1m pause-agent a manual; 2m status=failed; 1h resume; 65m wait",
       "1m paused; 1h resumed"},
      {"twice is once", "", "0s; 1m-2m/1m pause-agent; 3m-4m/1m resume", "1m paused; 3m resumed"},
      {"across restarts", "",
       "0s; 1m pause-agent; 1h restart; 2h reload; 3h resume; 181m restart; 185m wait",
       "1m paused; 3h resumed"},
      {"no recovery", "", "0s; 20m pause-agent; 1h", "10m heartbeat-stale; 20m paused; 1h resumed"},
      {"an old failure is not held against the next run", "",
       "0s type=run-finished exit_code=1; 1m pause-agent; 3d type=run-started;"
       "4330m type=run-finished",
       "0s failed; 1m paused; 3d10m resumed"},
      {"a run that hangs ends it", "",
       "0s type=run-finished; 1m pause-agent; 2h type=run-started; 121m restart; 9h wait",
       "1m paused; 3h1m resumed; 3h1m run-overdue"},
      {"unless it is paused again", "",
       "0s type=run-finished; 1m pause-agent; 2h type=run-started; 150m pause-agent; 9h wait",
       "1m paused; 2h30m paused"},
      {"or the pause is manual", "",
       "0s type=run-finished; 1m pause-agent a manual; 2h type=run-started; 9h wait", "1m paused"},
      {"nor an overdue run", "", "0s type=run-started; 2h pause-agent; 3h resume; 9h wait",
       "1h run-overdue; 2h paused; 3h resumed"},
      {"nor old starts", "", "0s-3m/1m type=started; 4m pause-agent; 5m type=started",
       "2m crashloop; 4m paused; 5m resumed"},
      {"the slots in it are not missed", "cron: '0 3 * * *'",
       "0s; 1h pause-agent; 52h resume; 77h wait", "1h paused; 2d4h resumed; 3d4h heartbeat-stale"},
      {"it is not archived", "kind: presence, archive_after: 1h", "0s; 1m pause-agent; 1d wait",
       "1m paused"},
  });
}

TEST(Pause, EndsAnIncidentQuietly) {
  ExpectMessages({
      {"no more steps", "escalation: ladder", "0s status=failed; 1m pause-agent; 9h wait",
       "0s chat down"},
      {"an emergency stops", "escalation: [{notify: phone, urgency: emergency}]",
       "0s status=failed; 1m pause-agent; 1h wait", "0s phone down emergency; 1m phone cancel"},
  });
}

TEST(Pause, OfAParentHoldsNobodysPage) {
  const char* const agents =
      "agents: [{id: host, interval: 1m, grace: 29m}, {match: a, depends_on: host}]";
  ExpectMessages(
      {
          {"a late one", "escalation: chat", "0s @host,a; 2m pause-agent host; 20m wait",
           "10m chat down"},
          {"one that was down", "escalation: chat", "0s @host,a; 40m pause-agent host; 2h wait",
           "30m chat down; 50m chat down"},
      },
      agents);
}

TEST(Pause, DoesNotCountTowardBeingCutOff) {
  Rig rig("");
  Play(rig, "0s @a,b,c,d,e; 1m pause-agent e; 1h wait");
  EXPECT_EQ(rig.Events("heartwatch"), "");
  EXPECT_EQ(rig.Count(EventType::kDown), 4U);
}

TEST(Pause, ThatALongRunEndsLeavesTheNextSlotOwed) {
  ExpectEvents({{"it ends just before that slot", "cron: '*/5 * * * *', grace: 6m",
                 "0s type=run-finished; 1m pause-agent; 9m30s type=run-finished; 30m wait",
                 "1m paused; 9m30s resumed; 16m heartbeat-stale"}});
}

}  // namespace
}  // namespace heartwatch
