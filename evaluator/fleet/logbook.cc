#include "evaluator/fleet/logbook.h"

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

// Most jobs are well, and a page about the run after a good one needs little of it.
constexpr size_t kShownOfGoodRun = 1000;

uint64_t DigestOf(const std::string& output) {
  return output.empty() ? 0 : std::hash<std::string>()(output) | 1U;
}

// A page is written from memory, as it must not wait for the disk.
void Show(Agent& agent, std::string_view output) {
  std::string(agent.settings->include_output ? output : "").swap(agent.work.Edit().output);
}

}  // namespace

LogbookRow& Logbook::RowOf(const Agent& agent) {
  LogbookRow& row = rows_[agent.id];
  row.agent = agent.id;
  row.keep_runs = agent.settings->keep_runs;
  return row;
}

Output Logbook::Admit(const std::string& output) {
  static const Output kNone = std::make_shared<const std::string>();
  if (output.empty()) return kNone;
  if (output_bytes_ + output.size() > kMostOutputBytes) {
    ++dropped_outputs_;
    return kNone;
  }
  output_bytes_ += output.size();
  return std::make_shared<const std::string>(output);
}

void Logbook::NoteRun(Agent& agent, EndedRun run, Time wall) {
  const std::string text = std::exchange(run.output, {});
  const Output output = Admit(text);
  LogbookRow& row = RowOf(agent);
  if (run.outcome == RunOutcome::kSucceeded || run.outcome == RunOutcome::kFailed) {
    Show(agent, run.outcome == RunOutcome::kFailed ? text : Tail(text, kShownOfGoodRun));
    const uint64_t digest = DigestOf(*output);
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
  if (DigestOf(output) == agent.work->output_digest) return false;
  agent.work.Edit().output_digest = DigestOf(*(RowOf(agent).last_output = Admit(output)));
  return true;
}

void Logbook::Erase(const std::string& agent) { rows_[agent] = {agent, true, 0, {}, nullptr}; }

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
