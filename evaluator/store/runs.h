#pragma once

#include "evaluator/fleet/logbook.h"
#include "evaluator/store/pace.h"
#include "evaluator/store/tallies.h"

namespace heartwatch {

// Of one agent's runs together. The older ones lose their outputs first.
inline constexpr int64_t kKeptOutputBytes = 250'000;

inline std::optional<Duration> DurationOf(const EndedRun& run) {
  if (!run.started || !run.ended || run.outcome == RunOutcome::kLost) return std::nullopt;
  return std::max(*run.ended - *run.started, Duration());
}

// Writes agents' runs and outputs, within their bounds.
class RunWriter {
 public:
  explicit RunWriter(Database& database);

  // `again` is for rows that may already be stored.
  void Write(const std::vector<LogbookRow>& rows, bool again, Pace& pace);

 private:
  int64_t LastNumber(const std::string& agent);

  Tallies tallies_;
  Statement last_number_;
  Statement put_run_;
  Statement put_output_;
  Statement drop_runs_;
  Statement drop_outputs_;
  Statement put_last_output_;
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
