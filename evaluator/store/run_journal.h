#pragma once

#include <absl/container/flat_hash_map.h>

#include "evaluator/store/database.h"
#include "evaluator/store/journal_entries.h"

namespace heartwatch {

// Where jobs' records and runs are stored first: one row of the table `journal` for each batch. In
// their own tables each run would dirty half a dozen pages. They are *folded* into those later, in
// the tables' order, so that one write of a page serves many runs.
//
//   batches   1    2    3         4         5          6
//   folds                  a..h      i..p      q..z       rows 1 to 3 are deleted: a *pass* has
//   ended
//
// What the journal has of an agent is always newer than what the tables have. Whoever takes it out
// must put it, or something newer, into the tables in the same transaction.
//
// It mirrors its table in memory, and so lasts only until a transaction fails.
class RunJournal {
 public:
  // What is to be folded.
  struct Slice {
    std::vector<AgentRecord> records;
    std::vector<NewHistory> histories;
  };

  // Reads the table.
  explicit RunJournal(Database& database);

  void Add(AgentRecord record);
  void Add(const LogbookRow& row, std::span<const StoredOutput> outputs);

  void Take(Slot slot, Slice& slice);
  void Take(const std::string& agent, Slice& slice);

  // The next slice of the pass, which begins if none is under way. Returns whether it is the last.
  bool TakeNext(Slice& slice);

  // Last in each transaction that has changed it.
  void Write();

  [[nodiscard]] bool empty() const { return records_.empty() && histories_.empty(); }

  // The room that it takes, in the store and in memory together, with its runs' outputs.
  [[nodiscard]] int64_t bytes() const { return stored_bytes_ + held_bytes_; }

  [[nodiscard]] const absl::flat_hash_map<Slot, AgentRecord>& records() const { return records_; }

 private:
  struct Pass {
    int64_t last_row;      // All up to here will have been folded at its end,
    int64_t stored_bytes;  // and take so much room.
    // What is left to fold, with the next at the back.
    std::vector<Slot> slots{};
    std::vector<std::string> agents{};
  };

  Pass NewPass();
  void Hold(AgentRecord record);
  void Hold(std::string_view agent, std::string_view history);
  void WriteRow();
  void DeleteRows(int64_t last_row, int64_t bytes);

  Statement put_;
  Statement delete_;
  absl::flat_hash_map<Slot, AgentRecord> records_;
  absl::flat_hash_map<std::string, std::string> histories_;
  std::string row_;  // The entries that are not yet in the table.
  int64_t last_row_ = 0;
  int64_t stored_bytes_ = 0;
  int64_t held_bytes_ = 0;
  int64_t held_after_slice_ = 0;
  std::optional<Pass> pass_;
};

}  // namespace heartwatch
