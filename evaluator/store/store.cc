#include "evaluator/store/store.h"

#include <fmt/core.h>

#include "evaluator/store/records.h"
#include "evaluator/store/state.h"

namespace heartwatch {
namespace {

using Mode = Database::Mode;

// What retention applies to: a table, its column of time, and which of its rows.
constexpr std::array<std::array<std::string_view, 3>, 6> kPruned{{
    {"audit_log", "at", "true"},
    {"events", "at", "true"},
    {"notifications", "at", "finished_at IS NOT NULL"},
    {"runs", "at", "true"},
    {"side_pings", "at", "true"},
    {"tallies", "latest", "true"},
}};

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const std::string& address) {
  return Guarded([&]() -> absl::StatusOr<std::unique_ptr<Store>> {
    std::unique_ptr<Store> store(new Store(OpenDatabase(address, Mode::kReadWrite)));
    if (!IsPostgres(address) && address != ":memory:") store->path_ = address;
    return store;
  });
}

std::unique_ptr<Store> Store::Shared(const std::string& url, int64_t term) {
  auto database = std::make_unique<Postgres>(url);
  const Fence fence(*database, term);
  std::unique_ptr<Store> store(new Store(std::move(database)));
  store->fence_.emplace(fence);
  return store;
}

absl::Status Store::Change(const std::function<void()>& work, void (Fence::*enter)()) {
  absl::Status status = Guarded([&] {
    database_->Transact(Mode::kReadWrite, [&] {
      if (fence_) std::invoke(enter, *fence_);
      work();
      writer_.Finish();
    });
    if (fence_) fence_->Committed();
    return absl::OkStatus();
  });
  if (!status.ok()) writer_.Forget();
  return status;
}

absl::StatusOr<Changes> Store::Load() {
  return Guarded([&]() -> absl::StatusOr<Changes> {
    Changes stored;
    // Behind the fence, as an earlier leader may be in the middle of a commit.
    database_->Transact(fence_ ? Mode::kReadWrite : Mode::kReadOnly, [&] {
      if (fence_) fence_->EnterToLoad();
      writer_.Forget();
      stored = ReadStateWith(writer_.journal(), *database_);
      if (path_.empty()) return;
      const LoggedTimes logged =
          stored.bookmark.listening_at ? TimesLog::Read(path_) : LoggedTimes();
      logged.ApplyTo(stored, *database_, writer_.journal());
      log_.emplace(path_, logged, stored.bookmark.listening_at.value_or(Time()));
    });
    database_->Adopt();
    return stored;
  });
}

absl::Status Store::Write(absl::FunctionRef<const Changes&()> take,
                          const std::function<void()>& on_progress) {
  Pace pace(on_progress);
  if (log_) return WriteWithLog(take(), pace);
  const auto write = [&] {
    const Changes& changes = take();
    writer_.WriteTimes(changes.times, pace);
    writer_.Write(changes, pace);
  };
  return Change(write, &Fence::Continue);
}

// The log comes second: a sign of life must not outlast the failure that came with it. An empty
// transaction writes nothing, but shows that the file is still there.
absl::Status Store::WriteWithLog(const Changes& changes, Pace& pace) {
  Bookmark timeless = changes.bookmark;
  timeless.listening_at.reset();
  std::string mark = Encode(timeless);
  const bool routine = changes.IsRoutine() && mark == marked_;
  // A packet file must not be stored as read without its heartbeat.
  const bool to_table = !changes.spool.empty();
  writer_.set_logged_until(log_->logged_until());
  absl::Status status = Change([&] {
    if (to_table) writer_.WriteTimes(changes.times, pace);
    if (!routine) writer_.Write(changes, pace);
    if (!to_table) writer_.FoldRecordsOf(changes.times, pace);
  });
  if (!status.ok()) return status;
  marked_ = std::move(mark);
  if (to_table || (!routine && changes.times.empty())) return status;
  status = Guarded([&] {
    log_->Append(changes.times, changes.bookmark.listening_at.value_or(Time()));
    return absl::OkStatus();
  });
  return status.ok() && log_->IsLong() ? FoldLog(pace) : status;
}

absl::Status Store::FoldLog(Pace& pace) {
  absl::Status folded = Change([&] { TimesLog::Read(path_).WriteTo(*database_, pace); });
  return Guarded([&] {
    if (folded.ok()) log_->Clear();
    return folded;
  });
}

absl::Status Store::Rewrite(const Changes& refused, const Changes& everything,
                            const std::function<void()>& on_progress) {
  Pace pace(on_progress);
  return Change([&] { writer_.Rewrite(refused, everything, pace); }, &Fence::StartOver);
}

absl::StatusOr<bool> Store::Fold(const std::set<std::string>& agents, bool in_pass,
                                 const std::function<void()>& on_progress) {
  if (IsFolded()) return true;
  Pace pace(on_progress);
  if (log_) writer_.set_logged_until(log_->logged_until());
  database_->DipIntoReserve();  // What is in the journal cannot be pruned until it is folded.
  bool ended = false;
  const auto fold = [&] {
    writer_.FoldHistoryOf(agents, pace);
    ended = in_pass && writer_.FoldSlice(pace);
  };
  if (absl::Status status = Change(fold, &Fence::Continue); !status.ok()) return status;
  return ended || IsFolded();
}

absl::Status Store::FoldAll(int64_t most_slices) {
  absl::Status status;
  while (status.ok() && !IsFolded() && most_slices-- > 0)
    status = Fold({}, /*in_pass=*/true).status();
  return status;
}

void Store::Configure(const std::shared_ptr<const Config>& config) {
  const std::optional<DiskUsage::Disk> disk =
      path_.empty() ? std::nullopt : MeasureDisk().value_or(DiskUsage()).disk;
  tenant_limits_.Configure(config, disk ? std::optional(disk->total) : std::nullopt);
}

// Ids follow time, so the oldest rows come first and no index is needed.
bool Store::DeleteBefore(Time cutoff) {
  bool found = false;
  for (const auto& [table, time, which] : kPruned) {
    const std::string sql = fmt::format(
        "DELETE FROM {0} WHERE id IN (SELECT id FROM (SELECT id, {1} FROM {0} WHERE {2} "
        "ORDER BY id LIMIT ?1) AS oldest WHERE {1} < ?2)",
        table, time, which);
    database_->Prepare(sql).Run(slice_, cutoff);
    found |= database_->RowsChanged() > 0;
  }
  database_
      ->Prepare(
          "DELETE FROM last_outputs WHERE agent IN "
          "(SELECT agent FROM last_outputs WHERE archived_at < ?2 LIMIT ?1)")
      .Run(slice_, cutoff);
  return database_->RowsChanged() > 0 || found;
}

absl::StatusOr<bool> Store::Prune(Time cutoff) {
  bool more = false;
  std::set<std::string> cut;
  absl::Status status = Change([&] {
    more = DeleteBefore(cutoff);
    cut = tenant_limits_.Sweep(*database_, slice_);
  });
  if (status.ok()) {
    cut_shares_.merge(cut);
    status = Guarded([&] {
      more |= database_->Shrink(slice_);
      return absl::OkStatus();
    });
  } else {
    tenant_limits_.StartOver();
  }
  if (absl::IsResourceExhausted(status) && slice_ > 1) {
    slice_ = std::max<int64_t>(slice_ / 8, 1);
    return true;
  }
  if (!status.ok()) return status;
  slice_ = std::min(2 * slice_, kLargestSlice);
  return more || WantsPruning();
}

absl::Status Store::Purge(const std::string& agent) {
  return Change([&] { writer_.PurgeAhead(agent); });
}

// Agents' and tenants' limits do not count the journal, so it gets only a sliver of a small disk.
absl::StatusOr<DiskUsage> Store::MeasureDisk() {
  return Guarded([&]() -> absl::StatusOr<DiskUsage> {
    const DiskUsage usage = database_->MeasureDisk();
    if (usage.disk)
      writer_.set_journal_limit(std::min(ChangesWriter::kUsualJournalLimit, usage.disk->free / 64));
    return usage;
  });
}

absl::Status Store::Checkpoint() {
  // A stop must be quick, so a long journal is left to the next start.
  FoldAll(/*most_slices=*/20).IgnoreError();
  Pace pace({});
  if (absl::Status folded = log_ ? FoldLog(pace) : absl::OkStatus(); !folded.ok()) return folded;
  return Guarded([&] {
    database_->Checkpoint();
    return absl::OkStatus();
  });
}

}  // namespace heartwatch
