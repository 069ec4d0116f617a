#include <gtest/gtest.h>

#include "tests/unit/kubernetes/watched.h"

namespace heartwatch::kubernetes {
namespace {

Json Phase(const char* phase) { return {{"status", {{"phase", phase}}}}; }

Json Completed(const Watched& it) {
  const Json condition{{"type", "Complete"}, {"status", "True"}};
  return {{"status", {{"completionTime", it.Ago()}, {"conditions", Json::array({condition})}}}};
}

void StartJob(Watched& it, const std::string& name, const char* phase) {
  it.SetJob(name, {{"status", {{"active", 1}}}});
  it.SetPod(name + ".1", Phase(phase));
}

TEST(CronJob, AJobThatHangsIsOnePageOnceItIsPlainlyTooLong) {
  const struct {
    const char* why;
    Duration good_run;
    int deadline_seconds;
    const char* events;
  } rows[] = {
      {"with no history", 0s, 0, "10h run-overdue"},
      {"an hour at least", 1min, 0, "5h run-overdue"},
      {"twice its longest", 3h, 0, "10h run-overdue"},
      {"its own deadline", 1min, 8 * 3600, "12h5m run-overdue"},
  };
  for (const auto& row : rows) {
    Watched it(Resource::kCronJob, {{"schedule", "0 */4 * * *"}});
    if (row.good_run > 0s) {
      StartJob(it, "good", "Running");
      it.RunTo(row.good_run);
      it.SetJob("good", Completed(it));
    }
    it.RunTo(4h);
    StartJob(it, "hangs", "Running");
    if (row.deadline_seconds > 0) {
      it.SetJob("hangs", {{"spec", {{"activeDeadlineSeconds", row.deadline_seconds}}}});
    }
    it.RunTo(24h);
    EXPECT_EQ(it.Events(), row.events) << row.why;
  }
}

TEST(CronJob, APodThatStaysPendingIsOnePageHoweverManySlotsItBlocks) {
  Watched it(Resource::kCronJob, {{"schedule", "*/5 * * * *"}});
  StartJob(it, "stuck", "Pending");
  it.RunTo(12h);
  it.SetJob("stuck", Completed(it));
  it.RunTo(12h + 1min);
  EXPECT_EQ(it.Events(), "1h1s failed; 12h up");
}

TEST(CronJob, OnlyForbidExcusesASlotThatPassesWhileAJobRuns) {
  for (const auto& [policy, events] :
       {std::pair{"Forbid", ""}, {"Allow", "5h10m heartbeat-stale"}}) {
    Watched it(Resource::kCronJob, {{"schedule", "0 */4 * * *"}, {"concurrencyPolicy", policy}});
    StartJob(it, "long", "Running");
    it.RunTo(4h + 10min);
    it.SetJob("long", Completed(it));
    it.RunTo(8h);
    EXPECT_EQ(it.Events(), events) << policy;
  }
}

Json Suspension(const Watched& it, bool suspended) {
  const Json condition{{"type", "Suspended"},
                       {"status", suspended ? "True" : "False"},
                       {"lastTransitionTime", it.Ago()}};
  return {{"spec", {{"suspend", suspended}}},
          {"status", {{"conditions", Json::array({condition})}}}};
}

TEST(CronJob, AJobIsTimedFromWhenItLeavesItsQueue) {
  const struct {
    const char* why;
    Duration queued;
    const char* phase;
    const char* events;
  } rows[] = {
      {"its deadline", 10h, "Running", "12h5m run-overdue"},
      {"its grace", 10h, "Pending", "11h1s failed"},
      {"never resumed", 40h, "Running", "1d failed"},
  };
  for (const auto& row : rows) {
    Watched it(Resource::kCronJob, {{"schedule", "@weekly"}});
    it.SetJob("queued", {{"spec", {{"activeDeadlineSeconds", 7200}}}});
    it.SetJob("queued", Suspension(it, true));
    it.RunTo(row.queued);
    if (row.queued < 40h) {
      it.SetJob("queued", Suspension(it, false));
      StartJob(it, "queued", row.phase);
    }
    it.RunTo(40h);
    EXPECT_EQ(it.Events(), row.events) << row.why;
  }
}

TEST(CronJob, AJobThatGetsNoPodIsPaged) {
  Watched it(Resource::kCronJob, {{"schedule", "@daily"}});
  it.SetJob("over-quota", Json::object());
  it.RunTo(2h);
  EXPECT_EQ(it.Events(), "1h1s failed");
  EXPECT_TRUE(it.agent().symptoms->message.ends_with(
      "It has no Pod. Check: kubectl -n shop describe job over-quota"));
}

TEST(CronJob, AJobThatLaterOnesHaveOvertakenPagesNoMore) {
  Watched it(Resource::kCronJob, {{"schedule", "0 */2 * * *"}});
  StartJob(it, "stuck", "Pending");
  for (const int hour : {2, 4, 6, 8, 10}) {
    it.RunTo(hour * 1h);
    StartJob(it, "good-" + std::to_string(hour), "Running");
    it.RunTo(hour * 1h + 1min);
    it.SetJob("good-" + std::to_string(hour), Completed(it));
    it.SetObject({{"status", {{"lastSuccessfulTime", it.Ago()}}}});
  }
  it.RunTo(10h + 5min);
  it.SetJob("stuck", {});
  it.RunTo(11h);
  EXPECT_EQ(it.Events(), "1h1s failed; 2h1m up");
}

TEST(CronJob, AJobThatIsDeletedUnfinishedIsPagedWhetherOrNotALookSawItRun) {
  for (const bool seen : {true, false}) {
    Watched it(Resource::kCronJob, {{"schedule", "@daily"}});
    it.RunTo(1min);
    StartJob(it, "cut", "Running");
    if (seen) it.RunTo(1min);
    it.SetJob("cut", {});
    it.RunTo(2min);
    EXPECT_EQ(it.Events(), "1m5s failed") << seen;
    EXPECT_EQ(it.agent().symptoms->message, "Job cut was deleted before it finished.") << seen;
  }
}

TEST(CronJob, AJobThatWasDeletedAndOvertakenBetweenTwoLooksPagesNobody) {
  Watched it(Resource::kCronJob, {{"schedule", "@daily"}});
  StartJob(it, "cut", "Running");
  it.SetJob("cut", {});
  it.rig.RunTo(1min);
  StartJob(it, "good", "Running");
  it.SetJob("good", Completed(it));
  it.RunTo(2min);
  EXPECT_EQ(it.Events(), "");
}

TEST(CronJob, ASlotWithNoJobIsMissed) {
  Watched it(Resource::kCronJob, {{"schedule", "0 2 * * *"}});
  it.RunTo(4h);
  EXPECT_EQ(it.Events(), "3h heartbeat-stale");
}

TEST(Plan, PassesOverABadAnnotationAndKeepsTheRest) {
  const struct {
    Resource resource;
    std::map<std::string, std::string> annotations;
    const char* settings;
    const char* problem;
  } rows[] = {
      {Resource::kCronJob,
       {{"max-runtime", "2h"}, {"grace", "soon"}},
       R"({"max_runtime":"2h"})",
       "grace"},
      {Resource::kCronJob, {{"cron", "0 0 L * *"}}, "{}", "cron"},
      {Resource::kCronJob, {{"grcae", "1h"}}, "{}", "the nearest is 'grace'"},
      {Resource::kCronJob, {{"escalation", "none"}}, "{}", "not for a cronjob"},
      {Resource::kDeployment, {{"cron", "@daily"}}, "{}", "not for a deployment"},
      {Resource::kDeployment,
       {{"grace", "1m"}, {"threshold", "5m"}},
       R"({"grace":"1m"})",
       "includes the grace"},
      {Resource::kDeployment, {{"ignore", "please"}}, "{}", "true or false"},
      {Resource::kDeployment, {{"agent", "a/b"}}, "{}", "slash"},
      {Resource::kDeployment, {{"agent", "heartwatch"}}, "{}", "heartwatch's own"},
  };
  for (const auto& row : rows) {
    Object object;
    object.resource = row.resource;
    object.space = object.name = "x";
    object.annotations = row.annotations;
    const Plan plan = PlanFor(object, {});
    EXPECT_EQ(plan.agent, object.Key()) << row.problem;
    EXPECT_EQ(Dump(plan.settings), row.settings) << row.problem;
    ASSERT_EQ(plan.problems.size(), 1U) << row.problem;
    EXPECT_NE(plan.problems[0].find(row.problem), std::string::npos) << plan.problems[0];
  }
}

}  // namespace
}  // namespace heartwatch::kubernetes
