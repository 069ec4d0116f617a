#include "evaluator/store/run_logs.h"

#include <gtest/gtest.h>

#include "evaluator/base/text.h"
#include "evaluator/base/transcript.h"
#include "evaluator/store/runs.h"
#include "tests/unit/store/stored_core.h"

namespace heartwatch {
namespace {

class LoggedOutput : public StoredCore {
 protected:
  // Each step is `start`, `log` or `end`, then perhaps `#` and a run id, then perhaps `=` and text.
  void Play(std::string_view steps, bool restarting) {
    for (const std::string_view step : Split(steps, ' ')) {
      const std::vector<std::string_view> sides = Split(step, '=');
      const std::vector<std::string_view> names = Split(sides[0], '#');
      BeatType type = BeatType::kLog;
      if (names[0] == "start") type = BeatType::kRunStarted;
      if (names[0] == "end") type = BeatType::kRunFinished;
      now_ += 10min;
      Send(type, std::string(sides.size() > 1 ? sides[1] : ""),
           std::string(names.size() > 1 ? names[1] : ""));
      if (!restarting) continue;
      Save();
      Start();
    }
    Save();
  }

  // Oldest first, with a `+` for each new line.
  std::string Outputs() {
    std::vector<std::string> outputs;
    for (const PastRun& run : Must(ReadRuns(address_, "a", INT64_MAX, 100))) {
      const std::string output = Must(ReadRunOutput(address_, "a", run.number)).value();
      EXPECT_EQ(run.output_bytes, std::ssize(output));
      outputs.insert(outputs.begin(), Replace(output, "\n", "+"));
    }
    return Join(outputs, " | ");
  }
};

INSTANTIATE_TEST_SUITE_P(, LoggedOutput, OnEachEngine::Engines(), OnEachEngine::NameOf);

TEST_P(LoggedOutput, GoesWithItsRunHoweverItIsBatched) {
  const struct {
    const char* why;
    const char* steps;
    const char* want;
  } rows[] = {
      {"logs add up", "start log=1 log=1 log=2 end=3", "1+1+2+3"},
      {"each run has its own", "start log=1 end start log=2 end", "1 | 2"},
      {"by run id", "start#a start#b log#a=1 log#b=2 log#a=3 end#b end#a", "2 | 1+3"},
      {"the run that is open", "start#a log=1 log#other=2 end#a", "1+2"},
      {"after a run with a start", "start end=1 log=2 log=3 start end=4", "1+2+3 | 4"},
      {"after the run with its id", "start#a end#a=1 start#b log#a=2 end#b=3", "1+2 | 3"},
      {"a job with no starts", "log=1 end=2 log=3 end=4", "1+2 | 3+4"},
      {"two such runs at once", "log#a=1 log#b=2 end#b end#a", "2 | 1"},
      {"before its start", "start#a end#a=1 log#b=2 start#b log#b=3 end#b", "1 | 2+3"},
      {"an id that is used again", "start#a log#a=1 end#a start#a log#a=2 end#a", "1 | 2"},
  };
  for (const auto& row : rows) {
    for (const bool restarting : {false, true}) {
      Must(core_->Purge("a", now_));
      Save();
      Play(row.steps, restarting);
      EXPECT_EQ(Outputs(), row.want) << row.why << (restarting ? ", with restarts" : "");
      EXPECT_EQ(CountRows(address_, "run_logs"), 0) << row.why;
    }
  }
}

TEST_P(LoggedOutput, IsThereForARunThatIsLost) {
  Play("start#a log#a=stuck", true);
  core_->FireTimers(now_ += 3h);
  Play("start#b end#b=fine", false);
  EXPECT_EQ(Outputs(), "stuck | fine");
  EXPECT_EQ(Must(ReadRuns(address_, "a", 2, 1)).at(0).run.outcome, RunOutcome::kLost);
}

TEST_P(LoggedOutput, AfterAReturnDoesNotGoToARunFromBefore) {
  Play("start end=before", false);
  Must(core_->Archive("a", now_));
  Save();
  Play("start log=1 end=2", true);
  EXPECT_TRUE(Outputs().ends_with("1+2")) << Outputs();
}

TEST_P(LoggedOutput, KeepsItsEndAndWholeCharacters) {
  const std::string log = "log=" + Repeated("é", kMaxOutputBytes / 4);
  Play("start " + log + " " + log + " " + log + " end=ends", true);
  const std::string output = Outputs();
  EXPECT_EQ(output.size(), kMaxOutputBytes - 1);
  EXPECT_TRUE(output.starts_with(Replace(kCutMark, "\n", "+") + "é") && output.ends_with("é+ends"));
}

TEST_P(LoggedOutput, OfRunsThatNeverEndIsBoundedAndGoesWithTheWatch) {
  for (size_t run = 0; run < 2 * RunLogs::kMostWaiting; ++run) {
    Send(BeatType::kLog, "text", std::to_string(run));
    if (run % 10 == 0) Save();
  }
  Save();
  EXPECT_EQ(CountRows(address_, "run_logs"), RunLogs::kMostWaiting);
  Must(core_->Archive("a", now_));
  Save();
  EXPECT_EQ(CountRows(address_, "run_logs"), 0);
}

}  // namespace
}  // namespace heartwatch
