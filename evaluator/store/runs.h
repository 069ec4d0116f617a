#pragma once

#include "evaluator/fleet/event.h"
#include "evaluator/store/journal_entries.h"
#include "evaluator/store/pace.h"
#include "evaluator/store/run_logs.h"
#include "evaluator/store/side_pings.h"
#include "evaluator/store/tallies.h"

namespace heartwatch {

// An AGENT_ARCHIVED.
struct Archiving {
  int64_t event = 0;
  std::string agent;
  Time at;
};

// An agent's last runs that failed, or were missed or lost, stay whatever its `keep_runs` is.
inline constexpr int64_t kKeptFailures = 10;

// Of one agent's good runs together, and again of its others. The older lose their outputs first.
inline constexpr int64_t kKeptOutputBytes = 250'000;

inline std::optional<Duration> DurationOf(const EndedRun& run) {
  if (!run.started || !run.ended || run.outcome == RunOutcome::kLost) return std::nullopt;
  return std::max(*run.ended - *run.started, Duration());
}

// Writes agents' runs and outputs, within their bounds.
class RunWriter {
 public:
  RunWriter(Database& database, Outputs& outputs);

  void Write(const std::vector<NewHistory>& rows, Pace& pace);

  // The last output of each agent that `events` archive is left to retention. Its open runs will
  // never end, so their logs go.
  void NoteArchivings(const std::vector<Archiving>& archivings, Pace& pace);

  void Erase(const std::string& agent);

 private:
  size_t AddRuns(const std::vector<NewHistory>& rows, Pace& pace);
  void WriteLastOutputs(const std::vector<NewHistory>& rows, Pace& pace);

  Database& database_;
  Outputs& outputs_;
  Tallies tallies_;
  RunLogs logs_;
  SidePings side_pings_;
  Statement put_run_;
  Statement drop_runs_;
  Statement drop_outputs_;
  Statement put_last_output_;
  Statement archive_last_output_;
  Statement erase_runs_;
  Statement erase_last_output_;
  Statement erase_tallies_;
};

struct PastRun {
  int64_t number = 0;
  EndedRun run;  // Without its output.
  int64_t output_bytes = 0;
};

// Any thread may call these. The runs are those numbered below `before`, newest first.
absl::StatusOr<std::vector<PastRun>> ReadRuns(const std::string& address, const std::string& agent,
                                              int64_t before, size_t most);
absl::StatusOr<std::optional<std::string>> ReadRunOutput(const std::string& address,
                                                         const std::string& agent, int64_t number);
absl::StatusOr<std::string> ReadLastOutput(const std::string& address, const std::string& agent);

}  // namespace heartwatch
