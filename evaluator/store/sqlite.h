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
  void Adopt() override { Execute("PRAGMA journal_mode = WAL"); }
  void Checkpoint() override { Execute("PRAGMA wal_checkpoint(TRUNCATE)"); }

  // Any number of statements.
  void Execute(const std::string& sql);

  // In a file that goes when it is closed.
  std::unique_ptr<Sqlite> TemporaryCopy();

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace heartwatch
