#include "evaluator/store/store.h"

#include <fmt/core.h>

#include "evaluator/store/sqlite_schema.h"
#include "evaluator/store/state.h"

namespace heartwatch {
namespace {

using Mode = Database::Mode;

constexpr int64_t kPruneSlice = 5000;

// What retention applies to: a table, its column of time, and which of its rows.
constexpr std::array<std::array<std::string_view, 3>, 4> kPruned{{
    {"events", "at", "true"},
    {"notifications", "at", "finished_at IS NOT NULL"},
    {"runs", "at", "true"},
    {"tallies", "latest", "true"},
}};

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const std::string& address) {
  return Guarded([&]() -> absl::StatusOr<std::unique_ptr<Store>> {
    return std::unique_ptr<Store>(new Store(OpenDatabase(address, Mode::kReadWrite)));
  });
}

absl::Status Store::Backup(const std::string& path, const std::string& copy) {
  return Guarded([&] {
    Sqlite database(path, Mode::kReadOnly);
    CheckVersion(database);
    database.Execute("PRAGMA synchronous = FULL");
    database.Prepare("VACUUM INTO ?1").Run(copy);
    return absl::OkStatus();
  });
}

absl::StatusOr<Changes> Store::Load() {
  return Guarded([&]() -> absl::StatusOr<Changes> {
    Changes stored;
    database_->Transact(Mode::kReadOnly, [&] { stored = ReadState(*database_); });
    database_->Adopt();
    return stored;
  });
}

absl::Status Store::Write(const Changes& changes, const std::function<void()>& on_progress) {
  Pace pace(on_progress);
  return Guarded([&] {
    database_->Transact(Mode::kReadWrite, [&] { writer_.Write(changes, pace); });
    return absl::OkStatus();
  });
}

// Ids follow time, so the oldest rows come first and no index is needed.
absl::StatusOr<bool> Store::Prune(Time cutoff) {
  return Guarded([&]() -> absl::StatusOr<bool> {
    bool found = false;
    database_->Transact(Mode::kReadWrite, [&] {
      for (const auto& [table, time, which] : kPruned) {
        const std::string sql = fmt::format(
            "DELETE FROM {0} WHERE id IN (SELECT id FROM (SELECT id, {1} FROM {0} WHERE {2} "
            "ORDER BY id LIMIT ?1) AS oldest WHERE {1} < ?2)",
            table, time, which);
        database_->Prepare(sql).Run(kPruneSlice, cutoff);
        found |= database_->RowsChanged() > 0;
      }
    });
    return found;
  });
}

absl::Status Store::Checkpoint() {
  return Guarded([&] {
    database_->Checkpoint();
    return absl::OkStatus();
  });
}

}  // namespace heartwatch
