#pragma once

#include <string>

#include "evaluator/store/database.h"

struct pg_conn;
struct pg_result;

namespace heartwatch {

// A parameter in PostgreSQL's binary form.
struct WireValue {
  unsigned type = 0;
  std::optional<std::string> bytes;  // None for null.
};

// A libpq connection that sends statements without waiting for each. It names none and sets nothing
// on the session, so it works through a transaction pooler.
//
// It connects when first used. Any failure throws and closes it, which ends the transaction.
class Pipeline {
 public:
  using Row = std::unique_ptr<pg_result, void (*)(pg_result*)>;

  // A server that says nothing for `patience` has failed.
  Pipeline(std::string url, Duration patience);

  void Send(const std::string& sql, std::span<const WireValue> values = {});

  // Waits for all that was sent. Returns how many rows the last statement changed.
  int64_t Settle();

  // The next row of the last statement, or null after its last.
  Row NextRow();

  void Close();

  // The address of this end, or nothing unless it connects over IPv4.
  std::string LocalAddress();

 private:
  pg_conn* Connection();
  void Sync();
  Row Receive();
  void Check(bool succeeded);
  [[noreturn]] void Fail(std::string_view cause);

  std::string url_;
  Duration patience_;
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
  std::string parsed_;  // What the unnamed statement is.
  size_t unanswered_ = 0;
  size_t unanswered_bytes_ = 0;
  bool synced_ = false;  // No more may be sent until the answers are in.
  int64_t rows_changed_ = 0;
};

}  // namespace heartwatch
