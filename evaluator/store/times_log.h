#pragma once

#include <string>

#include "evaluator/base/files.h"
#include "evaluator/core/changes.h"
#include "evaluator/store/database.h"
#include "evaluator/store/pace.h"
#include "evaluator/store/run_journal.h"

namespace heartwatch {

// What a log has that is worth keeping.
//
// Each record of the log has a later time than the one before, and each row of `agent_times` has
// that of the last record before it was written, as `logged_until`. The row supersedes its slot's
// entries up to there, even if they have later heartbeats: they may be an archived agent's.
struct LoggedTimes {
  struct Entry {
    AgentTimes times;
    Time logged_at;  // The epoch where the log has nothing.
  };

  std::optional<Time> listening_at;
  std::vector<Entry> by_slot;
  int64_t bytes = 0;  // Of its whole records.

  // These leave alone the rows that supersede the log, so a log that is stale does no harm. So
  // does all that is in the journal.
  void ApplyTo(Changes& stored, Database& database, const RunJournal& journal) const;
  void WriteTo(Database& database, Pace& pace) const;

  // For a store from before `logged_until`, which is to keep its format.
  void WriteToOlderFormat(Database& database, Pace& pace) const;

 private:
  void Write(Database& database, Pace& pace, const std::string& update_sql) const;
};

// The times that routine heartbeats move, in a file beside a SQLite store. In a table each would
// cost a page. The file is not synced: it outlasts the process at once, and a power cut as soon as
// the kernel writes it out.
class TimesLog {
 public:
  // Of the store at `path`. It ends at the first record that is torn.
  static LoggedTimes Read(const std::string& path);

  // Goes on after what was `read`, in a store that was last written at `listening_at`.
  TimesLog(const std::string& path, const LoggedTimes& read, Time listening_at);

  // These throw a StoreError.
  void Append(const std::vector<AgentTimes>& times, Time listening_at);
  void Clear();

  // No record so far is later than this, and each one to come will be.
  [[nodiscard]] Time logged_until() const { return logged_until_; }

  // Whether it has enough for each page of the table to be worth moving there.
  [[nodiscard]] bool IsLong() const;

 private:
  std::string path_;
  Descriptor file_;
  int64_t bytes_;
  size_t slots_;
  Time logged_until_;
};

}  // namespace heartwatch
