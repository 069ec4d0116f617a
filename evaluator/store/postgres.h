#pragma once

#include <vector>

#include "evaluator/store/pipeline.h"

namespace heartwatch {

// Whether a store's address is a PostgreSQL URL, and so a secret.
bool IsPostgres(std::string_view address);

// The schema `heartwatch` of a PostgreSQL database. It connects when it is used, and again after a
// failure.
class Postgres final : public Database {
 public:
  explicit Postgres(std::string url, Duration patience = 10s)
      : pipeline_(std::move(url), patience) {}

  Statement Prepare(const std::string& sql) override;
  Statement PreparePut(const Table& table) override;
  void Begin(Mode mode) override;
  void Commit() override;
  void RollBack() override;
  int64_t RowsChanged() override { return Flushed().Settle(); }
  DiskUsage MeasureDisk() override;

  // Ends the sessions that are in the middle of writing to `table`, if the SQL `condition` holds.
  // One whose client hangs or has vanished would keep its locks for hours.
  void Evict(std::string_view table, std::string_view condition = "true");

  std::string LocalAddress() { return pipeline_.LocalAddress(); }

 private:
  class Query;
  class Put;

  void Gather(const Table& table, std::span<const SqlValue> row);

  // The pipeline, once the gathered rows are in it.
  Pipeline& Flushed();

  Pipeline pipeline_;

  // Rows for one table, as an array for each column.
  const Table* gathering_ = nullptr;
  std::vector<WireValue> columns_;
  uint32_t gathered_ = 0;
  size_t gathered_bytes_ = 0;
};

}  // namespace heartwatch
