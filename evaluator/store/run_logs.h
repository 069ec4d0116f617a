#pragma once

#include <set>

#include "evaluator/fleet/logbook.h"
#include "evaluator/store/outputs.h"

namespace heartwatch {

// Puts what a job logs into the output of the run that it belongs to. Until that run has ended, the
// log waits in a table of its own.
class RunLogs {
 public:
  // Of one agent: for each of its open runs, and for as many that have yet to be heard of.
  static constexpr size_t kMostWaiting = 2 * kMaxRuns;

  RunLogs(Database& database, Outputs& outputs);

  // The agents of the last `count` runs to be stored that have logs waiting.
  std::set<std::string> WaitingAmongLastRuns(size_t count);

  // Stores the row's logs, and gives its runs those that waited. Call it once the runs are stored.
  void Write(const LogbookRow& row);

  void Erase(const std::string& agent) { erase_all_.Run(agent); }

 private:
  struct StoredRun {
    int64_t id = 0;
    EndedRun run;
    std::string logged_before{};  // What is to go before its output,
    std::string logged_after{};   // and after it.
  };
  struct Waiting {
    int64_t id = 0;  // 0 if it is not stored as it now is.
    RunLog log;
  };

  std::vector<StoredRun> ReadLastRuns(const LogbookRow& row);
  std::vector<Waiting> ReadWaiting(const std::string& agent);
  void AddToWaiting(std::vector<Waiting>& waiting, const RunLog& log);
  void AddToOutput(const StoredRun& run);

  Outputs& outputs_;
  Statement agents_;
  Statement last_runs_;
  Statement waiting_;
  Statement put_;
  Statement erase_;
  Statement erase_all_;
  Statement output_;
  Statement replace_output_;
};

}  // namespace heartwatch
