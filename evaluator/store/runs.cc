#include "evaluator/store/runs.h"

#include "evaluator/store/records.h"

namespace heartwatch {
namespace {

struct NewRun {
  const std::string& agent;
  const RunRow& row;
};

}  // namespace

// Triggers delete from `run_outputs`.
RunWriter::RunWriter(Database& database)
    : tallies_(database),
      last_number_(database.Prepare("SELECT max(number) FROM runs WHERE agent = ?1")),
      put_run_(database.Prepare("INSERT INTO runs VALUES (coalesce((SELECT max(id) + 1 FROM runs), "
                                "1), ?1, ?2, ?3, ?4, ?5, ?6, ?7)")),
      put_output_(database.Prepare("INSERT INTO run_outputs VALUES ((SELECT max(id) FROM runs "
                                   "WHERE agent = ?1 AND number = ?2), ?3)")),
      drop_runs_(database.Prepare("DELETE FROM runs WHERE agent = ?1 AND number <= ?2")),
      drop_outputs_(database.Prepare(
          "UPDATE runs SET output_bytes = 0 WHERE id IN (SELECT id FROM (SELECT id, "
          "sum(output_bytes) OVER (ORDER BY number DESC) AS total FROM runs "
          "WHERE agent = ?1 AND output_bytes > 0) AS totals WHERE total > ?2)")),
      put_last_output_(database.PreparePut(kLastOutputs)),
      erase_last_output_(database.Prepare("DELETE FROM last_outputs WHERE agent = ?1")),
      erase_tallies_(database.Prepare("DELETE FROM tallies WHERE agent = ?1")) {}

int64_t RunWriter::LastNumber(const std::string& agent) {
  int64_t number = 0;
  for (last_number_.With(agent); last_number_.Step();) number = last_number_.Integer(0);
  return number;
}

// One statement at a time for all the agents: an engine across a network then plans each once, and
// is not waited for.
void RunWriter::Write(const std::vector<LogbookRow>& rows, bool again, Pace& pace) {
  pace.Each(rows, [&](const LogbookRow& row) {
    if (!row.erased) return;
    drop_runs_.Run(row.agent, INT64_MAX);
    erase_tallies_.Run(row.agent);
    erase_last_output_.Run(row.agent);
  });
  std::vector<NewRun> runs;
  pace.Each(rows, [&](const LogbookRow& row) {
    const int64_t stored = again ? LastNumber(row.agent) : 0;
    for (const RunRow& run : row.runs) {
      if (run.number > stored) runs.push_back({row.agent, run});
    }
  });
  const auto has_output = [](const RunRow& run) { return !run.output->empty(); };
  pace.Each(runs, [&](const NewRun& it) { tallies_.Add(it.agent, it.row.at, it.row.run.outcome); });
  pace.Each(runs, [&](const NewRun& it) {
    const auto& [number, at, run, output] = it.row;
    put_run_.Run(it.agent, number, at, int64_t{run.outcome == RunOutcome::kSucceeded ? 1 : 0},
                 DurationOf(run), std::ssize(*output), Encode(run));
  });
  pace.Each(runs, [&](const NewRun& it) {
    if (has_output(it.row)) put_output_.Run(it.agent, it.row.number, *it.row.output);
  });
  pace.Each(rows, [&](const LogbookRow& row) {
    if (!row.runs.empty()) drop_runs_.Run(row.agent, row.runs.back().number - row.keep_runs);
  });
  pace.Each(rows, [&](const LogbookRow& row) {
    if (std::ranges::any_of(row.runs, has_output)) drop_outputs_.Run(row.agent, kKeptOutputBytes);
  });
  pace.Each(rows, [&](const LogbookRow& row) {
    if (row.last_output && row.last_output->empty()) erase_last_output_.Run(row.agent);
  });
  pace.Each(rows, [&](const LogbookRow& row) {
    if (row.last_output && !row.last_output->empty())
      put_last_output_.Run(row.agent, *row.last_output);
  });
}

absl::StatusOr<std::vector<PastRun>> ReadRuns(const std::string& address, const std::string& agent,
                                              int64_t before, size_t most) {
  return ReadStore(address, [&](Database& database) {
    Statement rows = database.Prepare(
        "SELECT number, record, output_bytes FROM runs WHERE agent = ?1 AND number < ?2 "
        "ORDER BY number DESC LIMIT ?3");
    std::vector<PastRun> runs;
    for (rows.With(agent, before, static_cast<int64_t>(most)); rows.Step();) {
      runs.push_back({rows.Integer(0), Decode<EndedRun>(rows.Text(1)), rows.Integer(2)});
    }
    return runs;
  });
}

absl::StatusOr<std::optional<std::string>> ReadRunOutput(const std::string& address,
                                                         const std::string& agent, int64_t number) {
  return ReadStore(address, [&](Database& database) {
    Statement row = database.Prepare(
        "SELECT text FROM runs LEFT JOIN run_outputs USING (id) WHERE agent = ?1 AND number = ?2");
    return row.With(agent, number).Step() ? std::optional<std::string>(row.Text(0)) : std::nullopt;
  });
}

absl::StatusOr<std::string> ReadLastOutput(const std::string& address, const std::string& agent) {
  return ReadStore(address, [&](Database& database) {
    Statement row = database.Prepare("SELECT text FROM last_outputs WHERE agent = ?1");
    return std::string(row.With(agent).Step() ? row.Text(0) : "");
  });
}

}  // namespace heartwatch
