// The part of Sqlite that takes room on the disk, and gives it back.

#include <fmt/core.h>
#include <sqlite3.h>

#include <filesystem>

#include "evaluator/store/sqlite.h"

namespace heartwatch {
namespace {

constexpr int64_t kMiB = 1 << 20;

// Deleting rows takes room in the write-ahead log, so the file never grows into this much.
constexpr int64_t kReserve = 8 * kMiB;

// Below this, a transaction that fails could take the room which the ones before it still need.
constexpr int64_t kLittleRoom = 64 * kMiB;

// So many free pages would soon be wanted again.
constexpr int64_t kSparePages = 256;

// The most data to rewrite at a start, and between two batches.
constexpr int64_t kMostRebuiltAtStart = 512 * kMiB;
constexpr int64_t kMostRebuiltInService = 32 * kMiB;

// 0 if there is no such file.
int64_t SizeOfFile(const std::string& path) {
  std::error_code missing;
  const auto size = std::filesystem::file_size(path, missing);
  return missing ? 0 : static_cast<int64_t>(size);
}

}  // namespace

DiskUsage Sqlite::MeasureDisk() {
  DiskUsage usage;
  const std::string path = sqlite3_db_filename(database_.get(), "main");
  if (path.empty()) return usage;
  for (const char* suffix : {"", "-wal", "-shm", "-times"})
    usage.bytes += SizeOfFile(path + suffix);
  std::error_code unknown;
  const std::filesystem::space_info space = std::filesystem::space(path, unknown);
  // Some file systems have no size, and report 0 for everything.
  if (!unknown && space.capacity > 0)
    usage.disk = {static_cast<int64_t>(space.available), static_cast<int64_t>(space.capacity)};
  return usage;
}

bool Sqlite::HasRoomFor(int64_t bytes) {
  const DiskUsage usage = MeasureDisk();
  return !usage.disk || usage.disk->free >= bytes;
}

void Sqlite::Adopt() {
  Execute("PRAGMA journal_mode = WAL");
  adopted_ = true;
  if (!CanShrink()) Rebuild(kMostRebuiltAtStart);
}

// A new page takes room twice: in the log, and then in the file.
void Sqlite::LimitGrowth() {
  if (!HasRoomFor(kLittleRoom)) Attempt("PRAGMA wal_checkpoint(PASSIVE)");
  const DiskUsage usage = MeasureDisk();
  if (!usage.disk) return;
  const int64_t page = Number("PRAGMA page_size");
  const int64_t pages = Number("PRAGMA page_count");
  const int64_t only_in_log =
      std::max<int64_t>(pages * page - SizeOfFile(sqlite3_db_filename(database_.get(), "main")), 0);
  const int64_t reserve =
      std::min(kReserve, usage.disk->total / 8) / (std::exchange(dips_, false) ? 2 : 1);
  const int64_t spare = std::max<int64_t>(usage.disk->free - only_in_log - reserve, 0);
  Execute(fmt::format("PRAGMA max_page_count = {}", pages + spare / page / 2));
}

void Sqlite::ReleaseLogIfTight() {
  if (!HasRoomFor(kLittleRoom)) Attempt("PRAGMA wal_checkpoint(TRUNCATE)");
}

bool Sqlite::Shrink(int64_t most_pages) {
  if (!shrinking_ && Number("PRAGMA freelist_count") <= kSparePages) return false;
  if (!CanShrink()) {
    Rebuild(kMostRebuiltInService);
    return false;
  }
  Transact(Mode::kReadWrite,
           [&] { Execute(fmt::format("PRAGMA incremental_vacuum({})", most_pages)); });
  shrinking_ = Number("PRAGMA freelist_count") > kSparePages;
  Attempt(shrinking_ ? "PRAGMA wal_checkpoint(PASSIVE)" : "PRAGMA wal_checkpoint(TRUNCATE)");
  return shrinking_;
}

// A file that was made without auto_vacuum gets it only by being written afresh: to a temporary
// copy, and from there to the log. If that fails, the file stays as it was.
void Sqlite::Rebuild(int64_t most_bytes) {
  const int64_t bytes = BytesInUse();
  const bool in_memory = bytes <= kMostRebuiltInService;
  if (bytes > most_bytes || !HasRoomFor((in_memory ? bytes : 2 * bytes) + bytes / 8)) return;
  Attempt(fmt::format("PRAGMA temp_store = {}; PRAGMA auto_vacuum = INCREMENTAL; VACUUM",
                      in_memory ? "MEMORY" : "FILE"));
  Attempt("PRAGMA temp_store = DEFAULT; PRAGMA wal_checkpoint(TRUNCATE)");
}

int64_t Sqlite::BytesInUse() {
  return (Number("PRAGMA page_count") - Number("PRAGMA freelist_count")) *
         Number("PRAGMA page_size");
}

}  // namespace heartwatch
