#include "evaluator/store/runs.h"

#include "evaluator/store/records.h"

namespace heartwatch {
namespace {

struct NewRun {
  std::string_view agent;
  const RunRow* row = nullptr;
};

int64_t Succeeded(const RunRow& row) { return row.run.outcome == RunOutcome::kSucceeded ? 1 : 0; }

}  // namespace

// Triggers delete from `run_outputs`.
RunWriter::RunWriter(Database& database)
    : tallies_(database),
      logs_(database),
      side_pings_(database),
      put_run_(database.Prepare("INSERT INTO runs VALUES (coalesce((SELECT max(id) + 1 FROM runs), "
                                "1), ?1, ?2, ?3, ?4, ?5, ?6, ?7)")),
      put_output_(database.Prepare("INSERT INTO run_outputs VALUES ((SELECT max(id) FROM runs "
                                   "WHERE agent = ?1 AND number = ?2), ?3)")),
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
void RunWriter::Write(const std::vector<LogbookRow>& rows, Pace& pace) {
  pace.Each(rows, [&](const LogbookRow& row) {
    if (row.erased) Erase(row.agent);
  });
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
  pace.Each(rows, [&](const LogbookRow& row) {
    for (const int64_t succeeded : {0, 1}) {
      const auto adds = [&](const RunRow& run) {
        return Succeeded(run) == succeeded && !run.output->empty();
      };
      if (has_logs(row) || std::ranges::any_of(row.runs, adds))
        drop_outputs_.Run(row.agent, succeeded, kKeptOutputBytes);
    }
  });
  WriteLastOutputs(rows, pace);
  pace.Each(rows, [&](const LogbookRow& row) { side_pings_.Write(row); });
}

void RunWriter::Erase(const std::string& agent) {
  erase_runs_.Run(agent);
  erase_tallies_.Run(agent);
  erase_last_output_.Run(agent);
  logs_.Erase(agent);
  side_pings_.Erase(agent);
}

// Returns how many rows it has added. An id that the core has forgotten numbers its runs from 1
// again, and those before then make way: only their tallies stay.
size_t RunWriter::AddRuns(const std::vector<LogbookRow>& rows, Pace& pace) {
  for (const LogbookRow& row : rows) {
    pace.Each(row.runs, [&](const RunRow& it) { tallies_.Add(row.agent, it.at, it.run); });
  }
  std::vector<NewRun> runs;
  pace.Each(rows, [&](const LogbookRow& row) {
    const size_t of_others = runs.size();
    for (const RunRow& run : row.runs) {
      if (run.number == 1) {
        erase_runs_.Run(row.agent);
        runs.resize(of_others);
      }
      runs.push_back({row.agent, &run});
    }
  });
  pace.Each(runs, [&](const NewRun& it) {
    const auto& [number, at, run, output] = *it.row;
    put_run_.Run(it.agent, number, at, Succeeded(*it.row), DurationOf(run), std::ssize(*output),
                 Encode(run));
  });
  pace.Each(runs, [&](const NewRun& it) {
    if (!it.row->output->empty()) put_output_.Run(it.agent, it.row->number, *it.row->output);
  });
  return runs.size();
}

void RunWriter::WriteLastOutputs(const std::vector<LogbookRow>& rows, Pace& pace) {
  pace.Each(rows, [&](const LogbookRow& row) {
    if (row.last_output && row.last_output->empty()) erase_last_output_.Run(row.agent);
  });
  pace.Each(rows, [&](const LogbookRow& row) {
    if (row.last_output && !row.last_output->empty())
      put_last_output_.Run(row.agent, *row.last_output, std::optional<Time>());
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
