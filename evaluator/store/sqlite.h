#pragma once

#include "evaluator/store/database.h"

struct sqlite3;

namespace heartwatch {

class Sqlite final : public Database {
 public:
  Sqlite(const std::string& path, Mode mode);

  Statement Prepare(const std::string& sql) override;
  Statement PreparePut(const Table& table) override;
  void Begin(Mode mode) override;
  void Commit() override { Execute("COMMIT"); }
  void RollBack() override;
  int64_t RowsChanged() override;

  // Not before, as this changes a restored backup.
  void Adopt() override;
  void DipIntoReserve() override { dips_ = true; }
  void Checkpoint() override { Execute("PRAGMA wal_checkpoint(TRUNCATE)"); }

  DiskUsage MeasureDisk() override;
  bool Shrink(int64_t most_pages) override;
  bool HasRoomFor(int64_t bytes);
  int64_t BytesInUse();

  // Any number of statements. The second passes over a failure.
  void Execute(const std::string& sql);
  void Attempt(const std::string& sql);

  // In a file that goes when it is closed.
  std::unique_ptr<Sqlite> TemporaryCopy();

 private:
  // Makes a transaction fail sooner than leave no room for one that deletes.
  void LimitGrowth();
  void ReleaseLogIfTight();
  bool CanShrink() { return Number("PRAGMA auto_vacuum") != 0; }
  void Rebuild(int64_t most_bytes);

  bool dips_ = false;
  bool shrinking_ = false;  // The slice that empties the write-ahead log is still to come.
  bool adopted_ = false;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace heartwatch
