#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <memory>
#include <string>

#include "evaluator/store/changes_writer.h"

namespace heartwatch {

// The database behind the core. For one thread at a time.
class Store {
 public:
  // Creates the store if there is none. A damaged or newer one is reported and left untouched.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const std::string& address);

  // Copies a store, in use or not, to a new file.
  static absl::Status Backup(const std::string& path, const std::string& copy);

  absl::StatusOr<Changes> Load();

  // All or nothing, and on disk when it returns. Calls `on_progress` every few hundred rows.
  absl::Status Write(const Changes& changes, const std::function<void()>& on_progress = {});

  // Deletes a slice of the history from before `cutoff`, and says whether it found any.
  absl::StatusOr<bool> Prune(Time cutoff);

  // Moves SQLite's write-ahead log into its main file.
  absl::Status Checkpoint();

 private:
  explicit Store(std::unique_ptr<Database> database)
      : database_(std::move(database)), writer_(*database_) {}

  std::unique_ptr<Database> database_;
  ChangesWriter writer_;
};

}  // namespace heartwatch
