#include "evaluator/store/runs.h"

#include "evaluator/store/compression.h"
#include "evaluator/store/records.h"

namespace heartwatch {
namespace {

int64_t Succeeded(const RunRow& row) { return row.run.outcome == RunOutcome::kSucceeded ? 1 : 0; }

bool AddsOutput(const NewHistory& row, int64_t succeeded) {
  for (size_t i = 0; i < row.runs.size(); ++i) {
    if (Succeeded(row.runs[i]) == succeeded && row.outputs[i].id != 0) return true;
  }
  return false;
}

// An id that the core has forgotten numbers its runs from 1 again, and those before then make way:
// only their tallies stay.
size_t FirstKept(const NewHistory& row) {
  const auto first = std::ranges::find(row.runs.rbegin(), row.runs.rend(), 1, &RunRow::number);
  return first == row.runs.rend() ? 0 : static_cast<size_t>(row.runs.rend() - first - 1);
}

}  // namespace

// Triggers delete from `run_outputs`, and first give a last output that is kept there its own text.
RunWriter::RunWriter(Database& database, Outputs& outputs)
    : database_(database),
      outputs_(outputs),
      tallies_(database),
      logs_(database, outputs),
      side_pings_(database),
      put_run_(database.PreparePut(kRuns)),
      drop_runs_(database.Prepare(
          "DELETE FROM runs WHERE agent = ?1 AND number <= ?2 AND (succeeded = 1 OR number <= "
          "(SELECT number FROM runs WHERE agent = ?1 AND succeeded = 0 "
          "ORDER BY number DESC LIMIT 1 OFFSET ?3))")),
      drop_outputs_(database.Prepare(
          "UPDATE runs SET output_bytes = 0 WHERE id IN (SELECT id FROM (SELECT id, "
          "sum(output_bytes) OVER (ORDER BY number DESC) AS total FROM runs "
          "WHERE agent = ?1 AND succeeded = ?2 AND output_bytes > 0) AS totals WHERE total > ?3)")),
      put_last_output_(database.PreparePut(kLastOutputs)),
      archive_last_output_(
          database.Prepare("UPDATE last_outputs SET archived_at = ?2 WHERE agent = ?1")),
      erase_runs_(database.Prepare("DELETE FROM runs WHERE agent = ?1")),
      erase_last_output_(database.Prepare("DELETE FROM last_outputs WHERE agent = ?1")),
      erase_tallies_(database.Prepare("DELETE FROM tallies WHERE agent = ?1")) {}

// One statement at a time for all the agents: an engine across a network then plans each once, and
// is not waited for.
void RunWriter::Write(const std::vector<NewHistory>& rows, Pace& pace) {
  pace.Each(rows, [&](const LogbookRow& row) {
    if (row.erased) Erase(row.agent);
  });
  WriteLastOutputs(rows, pace);
  const std::set<std::string> with_logs = logs_.WaitingAmongLastRuns(AddRuns(rows, pace));
  const auto has_logs = [&](const LogbookRow& row) {
    return !row.logs.empty() || with_logs.contains(row.agent);
  };
  pace.Each(rows, [&](const LogbookRow& row) {
    if (has_logs(row)) logs_.Write(row);
  });
  pace.Each(rows, [&](const LogbookRow& row) {
    if (!row.runs.empty() && row.runs.back().number > row.keep_runs)
      drop_runs_.Run(row.agent, row.runs.back().number - row.keep_runs, kKeptFailures);
  });
  pace.Each(rows, [&](const NewHistory& row) {
    for (const int64_t succeeded : {0, 1}) {
      if (has_logs(row) || AddsOutput(row, succeeded))
        drop_outputs_.Run(row.agent, succeeded, kKeptOutputBytes);
    }
  });
  pace.Each(rows, [&](const LogbookRow& row) { side_pings_.Write(row); });
}

void RunWriter::Erase(const std::string& agent) {
  erase_last_output_.Run(agent);
  erase_runs_.Run(agent);
  erase_tallies_.Run(agent);
  logs_.Erase(agent);
  side_pings_.Erase(agent);
}

// Returns how many rows it has added.
size_t RunWriter::AddRuns(const std::vector<NewHistory>& rows, Pace& pace) {
  pace.Each(rows, [&](const NewHistory& row) { tallies_.Add(row.agent, row.runs); });
  pace.Each(rows, [&](const NewHistory& row) {
    const size_t first = FirstKept(row);
    if (!row.runs.empty() && row.runs[first].number == 1) erase_runs_.Run(row.agent);
    for (const StoredOutput& output : std::span(row.outputs).first(first))
      outputs_.Erase(output.id);
  });
  const int64_t last_before = database_.Number("SELECT max(id) FROM runs");
  int64_t id = last_before;
  pace.Each(rows, [&](const NewHistory& row) {
    for (size_t i = FirstKept(row); i < row.runs.size(); ++i) {
      const RunRow& it = row.runs[i];
      put_run_.Run(++id, row.agent, it.number, it.at, Succeeded(it), DurationOf(it.run),
                   row.outputs[i].bytes, Encode(it.run), row.outputs[i].id);
    }
  });
  return static_cast<size_t>(id - last_before);
}

void RunWriter::WriteLastOutputs(const std::vector<NewHistory>& rows, Pace& pace) {
  pace.Each(rows, [&](const NewHistory& row) {
    if (row.last_output && row.last_output->empty()) erase_last_output_.Run(row.agent);
  });
  pace.Each(rows, [&](const NewHistory& row) {
    const std::string text = row.last_output ? CompressIfLong(*row.last_output) : "";
    if (!text.empty() || row.last_output_id != 0)
      put_last_output_.Run(row.agent, text, std::optional<Time>(), row.last_output_id);
  });
}

void RunWriter::NoteArchivings(const std::vector<Archiving>& archivings, Pace& pace) {
  pace.Each(archivings, [&](const Archiving& one) { archive_last_output_.Run(one.agent, one.at); });
  pace.Each(archivings, [&](const Archiving& one) { logs_.Erase(one.agent); });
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
        "SELECT text FROM runs LEFT JOIN run_outputs ON output_bytes > 0 AND run_outputs.id = "
        "coalesce(output, runs.id) WHERE agent = ?1 AND number = ?2");
    return row.With(agent, number).Step() ? std::optional(Expand(row.Text(0))) : std::nullopt;
  });
}

absl::StatusOr<std::string> ReadLastOutput(const std::string& address, const std::string& agent) {
  return ReadStore(address, [&](Database& database) {
    Statement row = database.Prepare(
        "SELECT coalesce((SELECT text FROM run_outputs WHERE id = output), text) FROM last_outputs "
        "WHERE agent = ?1");
    return Expand(row.With(agent).Step() ? row.Text(0) : "");
  });
}

}  // namespace heartwatch
