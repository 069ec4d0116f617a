#pragma once

#include <string>

#include "evaluator/base/files.h"
#include "evaluator/core/changes.h"
#include "evaluator/store/database.h"
#include "evaluator/store/pace.h"

namespace heartwatch {

// What a log has that is worth keeping.
struct LoggedTimes {
  std::optional<Time> listening_at;
  std::vector<AgentTimes> by_slot;  // With no `heard_at` where it has nothing.
  int64_t bytes = 0;                // Of its whole records.

  // Both leave alone what is newer, so a log that is stale does no harm.
  void ApplyTo(Changes& stored) const;
  void WriteTo(Database& database, Pace& pace) const;
};

// The times that routine heartbeats move, in a file beside a SQLite store. In a table each would
// cost a page. The file is not synced: it outlasts the process at once, and a power cut as soon as
// the kernel writes it out.
class TimesLog {
 public:
  // Of the store at `path`. It ends at the first record that is torn.
  static LoggedTimes Read(const std::string& path);

  // Goes on after what was `read`.
  TimesLog(const std::string& path, const LoggedTimes& read);

  // These throw a StoreError.
  void Append(const std::vector<AgentTimes>& times, Time listening_at);
  void Clear();

  // Whether it has enough for each page of the table to be worth moving there.
  [[nodiscard]] bool IsLong() const;

 private:
  std::string path_;
  Descriptor file_;
  int64_t bytes_;
  size_t slots_;
};

}  // namespace heartwatch
