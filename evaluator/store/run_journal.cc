#include "evaluator/store/run_journal.h"

#include "evaluator/store/compression.h"

namespace heartwatch {
namespace {

constexpr size_t kLongestRow = 1 << 20;

// What an entry takes in memory besides its text, and about what it costs to visit its agent's
// rows.
constexpr int64_t kBytesPerEntry = 150;

// A few milliseconds of work, which is how long a batch may have to wait.
constexpr int64_t kBytesPerSlice = 200 << 10;

int64_t RoomFor(std::string_view text) {
  return text.empty() ? 0 : kBytesPerEntry + std::ssize(text);
}

}  // namespace

RunJournal::RunJournal(Database& database)
    : put_(database.PreparePut(kJournal)),
      delete_(database.Prepare("DELETE FROM journal WHERE id <= ?1")) {
  for (Statement row = database.Prepare("SELECT id, entries FROM journal ORDER BY id");
       row.Step();) {
    last_row_ = row.Integer(0);
    stored_bytes_ += std::ssize(row.Text(1));
    ReadEntries(
        Expand(row.Text(1)),
        [&](std::string_view agent, std::string_view history) { Hold(agent, history); },
        [&](AgentRecord record) { Hold(std::move(record)); });
  }
}

void RunJournal::Hold(AgentRecord record) {
  const auto held = records_.try_emplace(record.times.slot).first;
  held_bytes_ += RoomFor(record.json) - RoomFor(held->second.json);
  held->second = std::move(record);
  if (held->second.json.empty()) records_.erase(held);
}

void RunJournal::Hold(std::string_view agent, std::string_view history) {
  const auto held = histories_.try_emplace(absl::string_view(agent.data(), agent.size())).first;
  held_bytes_ -= RoomFor(held->second);
  if (history.empty()) {
    histories_.erase(held);
  } else {
    held_bytes_ += RoomFor(held->second += history);
  }
}

void RunJournal::Add(AgentRecord record) {
  AppendRecordEntry(row_, record);
  Hold(std::move(record));
  if (row_.size() >= kLongestRow) WriteRow();
}

void RunJournal::Add(const LogbookRow& row, std::span<const StoredOutput> outputs) {
  const std::string history = EncodeHistory(row, outputs);
  for (const StoredOutput& output : outputs) stored_bytes_ += output.bytes;
  AppendHistoryEntry(row_, row.agent, history);
  Hold(row.agent, history);
  if (row_.size() >= kLongestRow) WriteRow();
}

void RunJournal::Take(Slot slot, Slice& slice) {
  const auto held = records_.find(slot);
  if (held == records_.end()) return;
  held_bytes_ -= RoomFor(held->second.json);
  slice.records.push_back(std::move(held->second));
  records_.erase(held);
  AppendRecordEntry(row_, {{slot, {}, {}, {}}, ""});
}

void RunJournal::Take(const std::string& agent, Slice& slice) {
  const auto held = histories_.find(agent);
  if (held == histories_.end()) return;
  slice.histories.push_back(DecodeHistory(agent, held->second));
  AppendHistoryEntry(row_, agent, "");
  Hold(agent, "");
}

RunJournal::Pass RunJournal::NewPass() {
  Pass pass{last_row_, stored_bytes_};
  for (const auto& [slot, record] : records_) pass.slots.push_back(slot);
  for (const auto& [agent, history] : histories_) pass.agents.push_back(agent);
  std::ranges::sort(pass.slots, std::greater());
  std::ranges::sort(pass.agents, std::greater());
  held_after_slice_ = held_bytes_;
  return pass;
}

// A slice is at least twice what has come since the last, so no stream of batches outruns a pass.
bool RunJournal::TakeNext(Slice& slice) {
  Pass& pass = pass_ ? *pass_ : pass_.emplace(NewPass());
  const int64_t enough =
      held_bytes_ - std::max(kBytesPerSlice, 2 * (held_bytes_ - held_after_slice_));
  for (; !pass.agents.empty() && held_bytes_ > enough; pass.agents.pop_back())
    Take(pass.agents.back(), slice);
  for (; !pass.slots.empty() && held_bytes_ > enough; pass.slots.pop_back())
    Take(pass.slots.back(), slice);
  held_after_slice_ = held_bytes_;
  if (!pass.agents.empty() || !pass.slots.empty()) return false;
  DeleteRows(pass.last_row, pass.stored_bytes);
  return true;
}

void RunJournal::Write() {
  if (!empty()) return WriteRow();
  row_.clear();
  records_.rehash(0);
  histories_.rehash(0);
  if (stored_bytes_ > 0) DeleteRows(last_row_, stored_bytes_);
}

void RunJournal::WriteRow() {
  if (row_.empty()) return;
  const std::string entries = Compress(row_);
  put_.Run(++last_row_, entries);
  stored_bytes_ += std::ssize(entries);
  row_.clear();
}

void RunJournal::DeleteRows(int64_t last_row, int64_t bytes) {
  delete_.Run(last_row);
  stored_bytes_ -= bytes;
  pass_.reset();
}

}  // namespace heartwatch
