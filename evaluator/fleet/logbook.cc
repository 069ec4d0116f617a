#include "evaluator/fleet/logbook.h"

#include <zlib.h>

#include "evaluator/base/text.h"
#include "evaluator/base/transcript.h"

namespace heartwatch {
namespace {

// Most jobs are well, and a page about the run after a good one needs little of it.
constexpr size_t kShownOfGoodRun = 1000;

// An output from before an archiving is left to retention. The same one again must then be stored
// again, so each watch has digests of its own.
uint64_t DigestOf(const Agent& agent, const std::string& output) {
  if (output.empty()) return 0;
  const auto seed = static_cast<uint32_t>(UnixMillis(agent.known_since));
  return uint64_t{output.size()} << 32U |
         crc32_z(seed, reinterpret_cast<const Bytef*>(output.data()), output.size());
}

// Which run a log belongs to. With none open, a job that reports its starts has logged after its
// last run, and any other in the middle of its next.
RunLog PlaceLog(const Work& work, const std::string& run_id) {
  const auto open = std::ranges::find(work.runs.rbegin(), work.runs.rend(), run_id, &Run::id);
  if (open != work.runs.rend()) return {open->report, "", false, ""};
  if (!run_id.empty() && std::ranges::count(work.finishes, run_id, &Finish::id) > 0)
    return {0, run_id, true, ""};
  if (!work.runs.empty()) return {work.runs.back().report, "", false, ""};
  if (run_id.empty() && !work.finishes.empty() && !work.finishes.back().startless)
    return {work.run_reports, "", true, ""};
  return {work.run_reports + 1, run_id, false, ""};
}

// A page is written from memory, as it must not wait for the disk.
void Show(Agent& agent, std::string_view output) {
  std::string(agent.settings->include_output ? output : "").swap(agent.work.Edit().output);
}

}  // namespace

void AppendOutput(std::string& output, std::string_view more) {
  if (more.empty()) return;
  if (!output.empty() && !output.ends_with('\n')) output += '\n';
  output += more;
  CutStart(output, kMaxOutputBytes);
}

LogbookRow& Logbook::RowOf(const Agent& agent) {
  LogbookRow& row = rows_[agent.id];
  row.agent = agent.id;
  row.keep_runs = agent.settings->keep_runs;
  return row;
}

bool Logbook::Reserve(size_t bytes) {
  if (output_bytes_ + bytes > kMostOutputBytes) {
    ++dropped_outputs_;
    return false;
  }
  output_bytes_ += bytes;
  return true;
}

Output Logbook::Admit(const std::string& output) {
  static const Output kNone = std::make_shared<const std::string>();
  if (output.empty() || !Reserve(output.size())) return kNone;
  return std::make_shared<const std::string>(output);
}

void Logbook::NoteRun(Agent& agent, EndedRun run, Time wall) {
  const std::string text = std::exchange(run.output, {});
  const Output output = Admit(text);
  LogbookRow& row = RowOf(agent);
  if (run.outcome == RunOutcome::kSucceeded || run.outcome == RunOutcome::kFailed) {
    Show(agent, run.outcome == RunOutcome::kFailed ? text : Tail(text, kShownOfGoodRun));
    const uint64_t digest = DigestOf(agent, *output);
    if (std::exchange(agent.work.Edit().output_digest, digest) != digest) row.last_output = output;
  }
  if (runs_ == kMostRuns) {
    ++dropped_runs_;
    return;
  }
  ++runs_;
  const Time at = run.ended.value_or(wall);
  row.runs.push_back({++agent.work.Edit().runs_ended, at, std::move(run), output});
}

bool Logbook::NoteOutput(Agent& agent, const Heartbeat& beat) {
  const std::string& output = beat.output;
  if (beat.type == BeatType::kRunFinished || (output.empty() && beat.type != BeatType::kLog))
    return false;
  Show(agent, output);
  const bool logged = beat.type == BeatType::kLog && !output.empty();
  if (logged) NoteLog(agent, beat);
  if (DigestOf(agent, output) == agent.work->output_digest) return logged;
  agent.work.Edit().output_digest = DigestOf(agent, *(RowOf(agent).last_output = Admit(output)));
  return true;
}

void Logbook::NoteLog(const Agent& agent, const Heartbeat& beat) {
  RunLog log = PlaceLog(*agent.work, beat.run_id);
  if (!Reserve(sizeof(log) + log.run_id.size() + beat.output.size())) return;
  std::vector<RunLog>& logs = RowOf(agent).logs;
  if (logs.empty() || !logs.back().IsOfSameRun(log)) logs.push_back(std::move(log));
  AppendOutput(logs.back().text, beat.output);
}

void Logbook::NoteSidePing(Agent& agent, const Heartbeat& beat, Time wall) {
  if (!Reserve(sizeof(SidePing) + beat.via.user_agent.size() + beat.output.size())) return;
  const int64_t number = ++agent.work.Edit().side_pings;
  RowOf(agent).side_pings.push_back(
      {number, wall, agent.work->run_reports, beat.run_id, beat.via, beat.output});
}

void Logbook::Erase(const std::string& agent) { rows_[agent] = {agent, true, 0, {}, nullptr}; }

std::vector<std::string> Logbook::Erased() const {
  std::vector<std::string> agents;
  for (const auto& [agent, row] : rows_) {
    if (row.erased) agents.push_back(agent);
  }
  return agents;
}

Output Logbook::UnstoredOutput(const std::string& agent) const {
  const auto row = rows_.find(agent);
  if (row != rows_.end() && row->second.last_output) return row->second.last_output;
  const auto taken = being_stored_.find(agent);
  return taken == being_stored_.end() ? nullptr : taken->second;
}

std::vector<LogbookRow> Logbook::TakeChanges() {
  std::vector<LogbookRow> rows;
  rows.reserve(rows_.size());
  for (auto& [agent, row] : std::exchange(rows_, {})) {
    if (row.last_output) being_stored_[agent] = row.last_output;
    rows.push_back(std::move(row));
  }
  runs_ = output_bytes_ = 0;
  return rows;
}

}  // namespace heartwatch
