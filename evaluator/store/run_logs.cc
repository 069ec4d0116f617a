#include "evaluator/store/run_logs.h"

#include "evaluator/store/compression.h"
#include "evaluator/store/records.h"

namespace heartwatch {
namespace {

bool BelongsTo(const RunLog& log, const EndedRun& run) {
  const int64_t last_report = std::max(run.start_report, run.end_report);
  if (!log.run_id.empty() && !run.id.empty())
    return log.run_id == run.id && log.report <= last_report;
  return log.report > 0 && (log.report == run.start_report || log.report == run.end_report);
}

}  // namespace

// Runs get their ids in order. A trigger deletes an output when its size is changed.
RunLogs::RunLogs(Database& database, Outputs& outputs)
    : outputs_(outputs),
      agents_(
          database.Prepare("SELECT agent FROM runs WHERE id > (SELECT max(id) FROM runs) - ?1 AND "
                           "(SELECT 1 FROM run_logs WHERE agent = runs.agent LIMIT 1) = 1")),
      last_runs_(database.Prepare(
          "SELECT id, record FROM runs WHERE agent = ?1 ORDER BY number DESC LIMIT ?2")),
      waiting_(database.Prepare(
          "SELECT id, report, run_id, text FROM run_logs WHERE agent = ?1 ORDER BY id")),
      put_(database.Prepare("INSERT INTO run_logs VALUES (coalesce((SELECT max(id) + 1 FROM "
                            "run_logs), 1), ?1, ?2, ?3, ?4)")),
      erase_(database.Prepare("DELETE FROM run_logs WHERE id = ?1")),
      erase_all_(database.Prepare("DELETE FROM run_logs WHERE agent = ?1")),
      output_(database.Prepare("SELECT text FROM run_outputs WHERE id = (SELECT coalesce(output, "
                               "id) FROM runs WHERE id = ?1 AND output_bytes > 0)")),
      replace_output_(
          database.Prepare("UPDATE runs SET output = ?2, output_bytes = ?3 WHERE id = ?1")) {}

std::set<std::string> RunLogs::WaitingAmongLastRuns(size_t count) {
  std::set<std::string> agents;
  if (count == 0) return agents;
  for (agents_.With(static_cast<int64_t>(count)); agents_.Step();) agents.emplace(agents_.Text(0));
  return agents;
}

void RunLogs::Write(const LogbookRow& row) {
  std::vector<StoredRun> runs = ReadLastRuns(row);
  std::vector<Waiting> waiting = ReadWaiting(row.agent);
  const auto give_to_its_run = [&](const RunLog& log) {
    // An earlier run may be from before the agent's reports were numbered afresh.
    const auto among =
        std::span(runs).first(log.late ? runs.size() : std::min(runs.size(), row.runs.size()));
    // Of several with its run id, a late log has the last, and any other the first to end.
    StoredRun* found = nullptr;
    for (StoredRun& it : among) {
      if (BelongsTo(log, it.run) && !(found != nullptr && log.late)) found = &it;
    }
    if (found == nullptr) return false;
    AppendOutput(log.late ? found->logged_after : found->logged_before, log.text);
    return true;
  };
  std::erase_if(waiting, [&](const Waiting& it) {
    const bool given = give_to_its_run(it.log);
    if (given) erase_.Run(it.id);
    return given;
  });
  for (const RunLog& log : row.logs) {
    if (!give_to_its_run(log) && !log.late) AddToWaiting(waiting, log);
  }
  for (const auto& [id, log] : waiting) {
    if (id == 0) put_.Run(row.agent, log.report, log.run_id, log.text);
  }
  for (const StoredRun& run : runs) AddToOutput(run);
}

// Newest first: the row's own, and for a late log those before.
std::vector<RunLogs::StoredRun> RunLogs::ReadLastRuns(const LogbookRow& row) {
  std::vector<StoredRun> runs;
  const size_t most =
      row.runs.size() + (std::ranges::any_of(row.logs, &RunLog::late) ? kMaxRuns : 0);
  if (most == 0) return runs;
  for (last_runs_.With(row.agent, static_cast<int64_t>(most)); last_runs_.Step();) {
    runs.push_back({last_runs_.Integer(0), Decode<EndedRun>(last_runs_.Text(1))});
  }
  return runs;
}

std::vector<RunLogs::Waiting> RunLogs::ReadWaiting(const std::string& agent) {
  std::vector<Waiting> waiting;
  for (Statement& row = waiting_.With(agent); row.Step();) {
    waiting.push_back(
        {row.Integer(0),
         {row.Integer(1), std::string(row.Text(2)), false, std::string(row.Text(3))}});
  }
  return waiting;
}

// The log takes the place of the earlier one of its run, or else of the oldest if there is no room.
void RunLogs::AddToWaiting(std::vector<Waiting>& waiting, const RunLog& log) {
  auto replaced =
      std::ranges::find_if(waiting, [&](const Waiting& it) { return it.log.IsOfSameRun(log); });
  RunLog whole = log;
  if (replaced != waiting.end()) {
    whole.text = std::move(replaced->log.text);
    AppendOutput(whole.text, log.text);
  } else if (waiting.size() == kMostWaiting) {
    replaced = waiting.begin();
  }
  if (replaced != waiting.end()) {
    if (replaced->id != 0) erase_.Run(replaced->id);
    waiting.erase(replaced);
  }
  waiting.push_back({0, std::move(whole)});
}

void RunLogs::AddToOutput(const StoredRun& run) {
  if (run.logged_before.empty() && run.logged_after.empty()) return;
  std::string text = run.logged_before;
  for (output_.With(run.id); output_.Step();) AppendOutput(text, Expand(output_.Text(0)));
  AppendOutput(text, run.logged_after);
  const StoredOutput whole = outputs_.Add(text);
  replace_output_.Run(run.id, whole.id, whole.bytes);
}

}  // namespace heartwatch
