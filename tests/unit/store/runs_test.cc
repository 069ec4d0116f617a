#include "evaluator/store/runs.h"

#include <gtest/gtest.h>

#include "evaluator/store/report.h"
#include "evaluator/store/store.h"
#include "tests/unit/support/engines.h"

namespace heartwatch {
namespace {

class RunHistory : public OnEachEngine {
 protected:
  RunHistory() {
    agent_.id = "a";
    agent_.settings = std::make_shared<const Settings>();
  }

  void End(Time at, RunOutcome outcome = RunOutcome::kSucceeded, const std::string& output = "") {
    EndedRun run;
    run.ended = at;
    run.outcome = outcome;
    run.output = output;
    logbook_.NoteRun(agent_, run, at);
  }

  Changes Write() {
    Changes changes;
    changes.batch = ++batch_;
    changes.logbook = logbook_.TakeChanges();
    Must(store_->Write(changes));
    Must(store_->FoldAll());
    logbook_.Stored();
    return changes;
  }

  RunCounts Count(Time from, Time to) {
    const std::array subjects{ReportSubject{"a", kMidnight, true, {}}};
    return Must(ReadReport(address_, subjects, {from, to})).at(0).counts;
  }

  std::string Rows(const char* table) { return std::to_string(CountRows(address_, table)); }

  Agent agent_;
  Logbook logbook_;
  Batch batch_ = 0;
};

INSTANTIATE_TEST_SUITE_P(, RunHistory, OnEachEngine::Engines(), OnEachEngine::NameOf);

TEST_P(RunHistory, CountsAreExactLongAfterTheRowsHaveGone) {
  for (int minute = 0; minute < 32 * 1440; ++minute) {
    End(kMidnight + minute * 1min, minute % 10 == 0 ? RunOutcome::kFailed : RunOutcome::kSucceeded);
  }
  Write();
  EXPECT_EQ(Rows("runs"), "100");
  const Time from = kMidnight + 25h + 7min + 1ms;
  EXPECT_EQ(Count(from, from + 30 * 24h).runs, 43'200);
  EXPECT_EQ(Count(from, from + 30 * 24h).failed, 4320);
  EXPECT_EQ(Count(kMidnight + 10min, kMidnight + 20min).runs, 10);
  EXPECT_EQ(Count(kMidnight + 10min, kMidnight + 20min).failed, 1);
}

TEST_P(RunHistory, DurationsAreOfAllRunsAndOfTheKeptOnesThatWereTalliedWithout) {
  const auto run = [&](int first_hour, int end_hour, Duration took) {
    for (int hour = first_hour; hour < end_hour; ++hour) {
      const Time at = kMidnight + hour * 1h;
      EndedRun ended;
      ended.started = at - took;
      ended.ended = at;
      logbook_.NoteRun(agent_, ended, at);
    }
    Write();
  };
  const auto durations = [&](Duration from, Duration to) {
    const std::array subjects{ReportSubject{"a", kMidnight, true, {}}};
    const RunDurations found =
        Must(ReadReport(address_, subjects, {kMidnight + from, kMidnight + to})).at(0).durations;
    return std::array{found.earlier, found.usual, found.recent};
  };
  using Found = std::array<std::optional<Duration>, 3>;
  run(0, 3, 5s);
  const auto database = OpenDatabase(address_, Database::Mode::kReadWrite);
  database->Transact(Database::Mode::kReadWrite, [&] {
    database->Prepare("UPDATE tallies SET marks = ?1").Run(std::string_view("0 14400000 28800000"));
  });
  run(3, 6, 10s);
  EXPECT_EQ(durations(3h, 6h), (Found{5s, 10s, 10s}));
  run(6, 200, 10s);
  run(200, 400, 30s);
  EXPECT_EQ(durations(190h, 400h), (Found{10s, 30s, 30s}));
  EXPECT_EQ(Count(kMidnight + 1h, kMidnight + 300h).runs, 299);
}

TEST_P(RunHistory, CountsSurviveAWrongClockAndARepeatedWrite) {
  End(kMidnight + 1000h);
  End(kMidnight + 2h, RunOutcome::kLost);
  End(kMidnight + 1h, RunOutcome::kMissed);
  End(kMidnight + 3h);
  Must(store_->Write(Write()));
  const RunCounts counts = Count(kMidnight, kMidnight + 24h);
  EXPECT_EQ(std::tuple(counts.runs, counts.failed, counts.missed), std::tuple(2, 1, 1));
}

TEST_P(RunHistory, RetentionLeavesOnlyTheLastOutput) {
  End(kMidnight, RunOutcome::kFailed, "no space");
  End(kMidnight, RunOutcome::kMissed);
  Write();
  EXPECT_TRUE(Must(store_->Prune(kMidnight + 1ms)));
  EXPECT_EQ(Rows("runs") + Rows("run_outputs") + Rows("tallies"), "000");
  EXPECT_EQ(Must(ReadLastOutput(address_, "a")), "no space");
}

TEST_P(RunHistory, OlderRunsLoseTheirOutputsFirst) {
  for (int run = 0; run < 3; ++run)
    End(kMidnight, RunOutcome::kFailed, std::string(kKeptOutputBytes / 2, 'x'));
  Must(store_->Write(Write()));
  EXPECT_EQ(Rows("runs") + Rows("run_outputs"), "32");
  EXPECT_EQ(Must(ReadRunOutput(address_, "a", 1)), "");
}

TEST_P(RunHistory, TheLastFailuresAndTheirOutputsOutlastGoodRuns) {
  for (int run = 0; run < kKeptFailures; ++run) End(kMidnight, RunOutcome::kFailed, "no space");
  End(kMidnight, RunOutcome::kMissed);
  End(kMidnight, RunOutcome::kLost);
  for (int run = 1; run <= 150; ++run) {
    End(kMidnight, RunOutcome::kSucceeded, std::string(kMaxOutputBytes, 'x'));
    if (run % 50 == 0) Write();
  }
  const std::vector<PastRun> kept = Must(ReadRuns(address_, "a", INT64_MAX, 1000));
  ASSERT_EQ(kept.size(), 100 + kKeptFailures);
  EXPECT_EQ(kept[100].run.outcome, RunOutcome::kLost);
  EXPECT_EQ(kept[101].run.outcome, RunOutcome::kMissed);
  EXPECT_EQ(kept.back().number, 3);
  EXPECT_EQ(Must(ReadRunOutput(address_, "a", 3)), "no space");
  EXPECT_EQ(Rows("run_outputs"), "33");
}

TEST_P(RunHistory, RunsThatAreNumberedAfreshReplaceTheOldRowsButNotTheirTallies) {
  for (int run = 0; run < 3; ++run) End(kMidnight, RunOutcome::kFailed, "stored");
  Write();
  End(kMidnight, RunOutcome::kFailed, "waiting");
  agent_.work.Edit().runs_ended = 0;
  End(kMidnight, RunOutcome::kFailed, "new");
  Must(store_->Write(Write()));
  EXPECT_EQ(Rows("runs") + Rows("run_outputs"), "11");
  EXPECT_EQ(Must(ReadRunOutput(address_, "a", 1)), "new");
  EXPECT_EQ(Count(kMidnight, kMidnight + 1h).failed, 5);
}

TEST_P(RunHistory, AnOutputsDigestIsTheSameInEveryBuild) {
  End(kMidnight, RunOutcome::kFailed, "123456789");
  EXPECT_EQ(agent_.work->output_digest, 0x9'cbf43926U);  // Its size, and CRC-32's check value.
}

TEST_P(RunHistory, APurgeLeavesNothing) {
  End(kMidnight, RunOutcome::kFailed, "stored");
  Write();
  End(kMidnight, RunOutcome::kFailed, "waiting");
  logbook_.Erase(agent_.id);
  Write();
  EXPECT_EQ(Rows("runs") + Rows("run_outputs") + Rows("tallies") + Rows("last_outputs"), "0000");
}

TEST_P(RunHistory, WhatWaitsForTheDiskIsBounded) {
  const std::string output(1 << 20, 'x');
  for (int run = 0; run < 66; ++run) End(kMidnight, RunOutcome::kFailed, output);
  for (size_t run = 0; run < Logbook::kMostRuns; ++run) End(kMidnight);
  EXPECT_EQ(logbook_.dropped_outputs(), 2);
  EXPECT_EQ(logbook_.dropped_runs(), 66);
  EXPECT_EQ(logbook_.TakeChanges().at(0).runs.size(), Logbook::kMostRuns);
}

TEST_P(RunHistory, AnOutputStaysInMemoryOnlyUntilItIsStored) {
  End(kMidnight, RunOutcome::kFailed, "text");
  const std::weak_ptr<const std::string> held = logbook_.UnstoredOutput("a");
  EXPECT_FALSE(held.expired());
  Write();
  EXPECT_TRUE(held.expired());
  EXPECT_EQ(agent_.work->output, "");
}

}  // namespace
}  // namespace heartwatch
