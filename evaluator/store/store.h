#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <memory>
#include <string>

#include "evaluator/store/changes_writer.h"
#include "evaluator/store/fence.h"
#include "evaluator/store/times_log.h"

namespace heartwatch {

// The database behind the core. For one thread at a time.
class Store {
 public:
  // Creates the store if there is none. A damaged or newer one is reported and left untouched.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const std::string& address);

  // A store in PostgreSQL, for the instance that holds its lease in `term`. Once another has
  // claimed the lease, every call fails.
  static std::unique_ptr<Store> Shared(const std::string& url, int64_t term);

  absl::StatusOr<Changes> Load();

  // As a StoreReader does, but on its own connection.
  absl::Status Read(absl::FunctionRef<void(Database&)> read) {
    if (absl::Status folded = FoldAll(); !folded.ok()) return folded;
    return Guarded([&] {
      database_->Transact(Database::Mode::kReadOnly, [&] { read(*database_); });
      return absl::OkStatus();
    });
  }

  // All or nothing, and on disk when it returns, but for what goes to the log of times. Calls
  // `on_progress` every few hundred rows. Fails with DataLoss if the database has lost earlier
  // writes, which only Rewrite can mend.
  absl::Status Write(const Changes& changes, const std::function<void()>& on_progress = {}) {
    return Write([&]() -> const Changes& { return changes; }, on_progress);
  }

  // The same, but asks for the batch as late as it can, and not at all if it fails before. What
  // comes while a server is being asked to begin then need not wait for the next transaction.
  absl::Status Write(absl::FunctionRef<const Changes&()> take,
                     const std::function<void()>& on_progress);

  // Keeps the history of `refused`, and puts `everything` in place of all that Load would give.
  absl::Status Rewrite(const Changes& refused, const Changes& everything,
                       const std::function<void()>& on_progress = {});

  // Runs, outputs and pings are in the journal at first, where readers do not look. This folds
  // those of `agents` into their tables and, `in_pass`, a slice of all the others. Says whether
  // that has ended the pass, so that all that was written before its first slice can be read.
  absl::StatusOr<bool> Fold(const std::set<std::string>& agents, bool in_pass,
                            const std::function<void()>& on_progress = {});
  absl::Status FoldAll(int64_t most_slices = INT64_MAX);
  [[nodiscard]] bool IsFolded() const { return writer_.IsFolded(); }
  [[nodiscard]] bool WantsFolding() const { return writer_.IsJournalLong(); }

  // From now on it keeps to the configuration's limit for each tenant.
  void Configure(const std::shared_ptr<const Config>& config);

  // Deletes a slice of the history that is from before `cutoff` or past a tenant's limit, and gives
  // its room back to the disk. Says whether there may be more. It works on a disk that the store
  // has filled, where Write fails with ResourceExhausted.
  absl::StatusOr<bool> Prune(Time cutoff);

  // Whether a tenant may be past its limit.
  [[nodiscard]] bool WantsPruning() const { return tenant_limits_.IsSweepDue(); }

  // The tenants whose history Prune has cut since the last call.
  std::set<std::string> TakeCutShares() { return std::exchange(cut_shares_, {}); }

  // Destroys an agent's history ahead of the batch that says so, which may be waiting for room.
  absl::Status Purge(const std::string& agent);

  absl::StatusOr<DiskUsage> MeasureDisk();

  // Moves what is in a short journal, the log of times and SQLite's write-ahead log into its place.
  absl::Status Checkpoint();

 private:
  explicit Store(std::unique_ptr<Database> database)
      : database_(std::move(database)), writer_(*database_, tenant_limits_) {}

  // Runs `work` in a transaction that may write. A shared store's fence is passed by `enter`.
  absl::Status Change(const std::function<void()>& work, void (Fence::*enter)() = &Fence::Enter);

  bool DeleteBefore(Time cutoff);
  absl::Status WriteWithLog(const Changes& changes, Pace& pace);
  absl::Status FoldLog(Pace& pace);

  std::string path_;  // Only of a SQLite file.
  std::optional<TimesLog> log_;
  std::string marked_;  // The last bookmark in the database, without its time.

  std::unique_ptr<Database> database_;
  std::optional<Fence> fence_;
  TenantLimits tenant_limits_;
  ChangesWriter writer_;

  static constexpr int64_t kLargestSlice = 5000;
  int64_t slice_ = kLargestSlice;  // Rows or pages. Fewer while there is no room for so many.
  std::set<std::string> cut_shares_;
};

}  // namespace heartwatch
