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
    changes.logbook = logbook_.TakeChanges();
    Must(store_->Write(changes));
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

TEST_P(RunHistory, ArchivingLeavesNothing) {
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
