#pragma once

#include <absl/container/btree_map.h>

#include <memory>
#include <string>
#include <vector>

#include "evaluator/policy/agent.h"
#include "evaluator/policy/ended_run.h"

namespace heartwatch {

using Output = std::shared_ptr<const std::string>;

struct RunRow {
  int64_t number = 0;  // Counts the agent's runs.
  Time at;             // The wall time under which reports count it.
  EndedRun run;        // Without its output,
  Output output;       // which it may share with `last_output`.
};

// What a job has logged. Its run is the one whose start or finish has the number `report`. Where
// both have a run id, it is the run with that id which ends with `report` or later.
struct RunLog {
  int64_t report = 0;
  std::string run_id;
  bool late = false;  // The run had already ended.
  std::string text;

  [[nodiscard]] bool IsOfSameRun(const RunLog& other) const {
    return report == other.report && run_id == other.run_id && late == other.late;
  }
};

// A ping that neither starts nor ends a run: a log, or one that was ignored.
struct SidePing {
  int64_t number = 0;  // Among the agent's.
  Time at;             // Wall time.
  int64_t after_report = 0;
  std::string run_id;
  Via via;
  std::string body;
};

// Adds `more` on a line of its own, and keeps as much of the end as an output may have.
void AppendOutput(std::string& output, std::string_view more);

// What is new in one agent's history.
struct LogbookRow {
  std::string agent;
  bool erased = false;  // The agent was purged, so what the store has goes first.
  int64_t keep_runs = 0;
  std::vector<RunRow> runs;
  Output last_output;  // None if it is unchanged.
  std::vector<RunLog> logs{};
  std::vector<SidePing> side_pings{};
};

// Keeps agents' runs and outputs until the store has them, and no longer.
class Logbook {
 public:
  // Only a failing disk gets here. History is then lost, but no page is.
  static constexpr size_t kMostRuns = 250'000;
  static constexpr size_t kMostOutputBytes = 64 << 20;

  void NoteRun(Agent& agent, EndedRun run, Time wall);

  // Keeps the output of a report that ends no run, and that of a log with its run too. Returns
  // whether there is anything new to store.
  bool NoteOutput(Agent& agent, const Heartbeat& beat);

  void NoteSidePing(Agent& agent, const Heartbeat& beat, Time wall);

  // Has the store destroy the agent's history.
  void Erase(const std::string& agent);

  // Those for which the store has yet to be told so.
  [[nodiscard]] std::vector<std::string> Erased() const;

  // The agent's last output, if the store does not have it yet.
  [[nodiscard]] Output UnstoredOutput(const std::string& agent) const;

  [[nodiscard]] int64_t dropped_runs() const { return dropped_runs_; }
  [[nodiscard]] int64_t dropped_outputs() const { return dropped_outputs_; }

  [[nodiscard]] bool HasChanges() const { return !rows_.empty(); }
  std::vector<LogbookRow> TakeChanges();
  void Stored() { being_stored_.clear(); }

 private:
  LogbookRow& RowOf(const Agent& agent);
  bool Reserve(size_t bytes);
  void NoteLog(const Agent& agent, const Heartbeat& beat);
  Output Admit(const std::string& output);

  absl::btree_map<std::string, LogbookRow> rows_;
  absl::btree_map<std::string, Output> being_stored_;
  size_t runs_ = 0;
  size_t output_bytes_ = 0;
  int64_t dropped_runs_ = 0;
  int64_t dropped_outputs_ = 0;
};

}  // namespace heartwatch
