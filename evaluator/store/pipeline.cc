#include "evaluator/store/pipeline.h"

#include <arpa/inet.h>
#include <libpq-fe.h>
#include <poll.h>

#include <vector>

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

// So much work takes a server well under a second, so a longer silence means trouble.
constexpr size_t kMostUnanswered = 256;
constexpr size_t kMostUnansweredBytes = 256 << 10;

constexpr int kBinary = 1;

}  // namespace

Pipeline::Pipeline(std::string url, Duration patience)
    : url_(std::move(url)), patience_(patience), connection_(nullptr, &PQfinish) {}

pg_conn* Pipeline::Connection() {
  if (connection_) return connection_.get();
  // The URL overrides what comes before it. Of several hosts, only a primary will do.
  const std::array<const char*, 5> keys{"connect_timeout", "target_session_attrs",
                                        "fallback_application_name", "dbname", nullptr};
  const std::array<const char*, 5> values{"2", "read-write", "heartwatch", url_.c_str(), nullptr};
  connection_.reset(PQconnectdbParams(keys.data(), values.data(), /*expand_dbname=*/1));
  PGconn* connection = connection_.get();
  Check(PQstatus(connection) == CONNECTION_OK && PQsetnonblocking(connection, 1) == 0 &&
        PQenterPipelineMode(connection) == 1);
  PQsetNoticeProcessor(
      connection, [](void*, const char*) {}, nullptr);
  return connection;
}

void Pipeline::Send(const std::string& sql, std::span<const WireValue> values) {
  if (synced_ || unanswered_ >= kMostUnanswered || unanswered_bytes_ >= kMostUnansweredBytes)
    Settle();
  std::vector<Oid> types;
  std::vector<const char*> data;
  std::vector<int> lengths;
  for (const auto& [type, bytes] : values) {
    types.push_back(type);
    data.push_back(bytes ? bytes->data() : nullptr);
    lengths.push_back(bytes ? static_cast<int>(bytes->size()) : 0);
    unanswered_bytes_ += bytes ? bytes->size() : 0;
  }
  const auto count = static_cast<int>(values.size());
  if (sql != parsed_) {
    Check(PQsendPrepare(Connection(), "", sql.c_str(), count, types.data()) == 1);
    parsed_ = sql;
    ++unanswered_;
  }
  const std::vector<int> formats(values.size(), kBinary);
  Check(PQsendQueryPrepared(Connection(), "", count, data.data(), lengths.data(), formats.data(),
                            kBinary) == 1);
  ++unanswered_;
}

// Then reads up to the answer to the last statement, which is to come a row at a time.
void Pipeline::Sync() {
  Check(PQpipelineSync(Connection()) == 1);
  synced_ = true;
  while (unanswered_ > 1) Receive();
  Check(PQsetSingleRowMode(Connection()) == 1);
}

Pipeline::Row Pipeline::NextRow() {
  if (!synced_ && unanswered_ > 0) Sync();
  while (synced_) {
    Row result = Receive();
    if (result && PQresultStatus(result.get()) == PGRES_SINGLE_TUPLE) return result;
  }
  return {nullptr, &PQclear};
}

int64_t Pipeline::Settle() {
  while (NextRow()) {
  }
  return rows_changed_;
}

// A null ends the answer to each statement.
Pipeline::Row Pipeline::Receive() {
  PGconn* connection = connection_.get();
  while (PQisBusy(connection) != 0) {
    const int unsent = PQflush(connection);
    Check(unsent >= 0);
    if (PQisBusy(connection) == 0) break;  // Flushing also reads.
    pollfd socket{PQsocket(connection), static_cast<short>(POLLIN | (unsent > 0 ? POLLOUT : 0)), 0};
    if (poll(&socket, 1, static_cast<int>(patience_.count())) == 0)
      Fail("PostgreSQL has not answered for " + FormatDuration(patience_));
    Check(PQconsumeInput(connection) == 1);
  }
  Row result(PQgetResult(connection), &PQclear);
  if (!result) {
    Check(unanswered_-- > 0);
    return result;
  }
  const ExecStatusType status = PQresultStatus(result.get());
  if (status == PGRES_FATAL_ERROR) {
    // The rest of the message may quote a row.
    const char* cause = PQresultErrorField(result.get(), PG_DIAG_MESSAGE_PRIMARY);
    Fail(cause != nullptr ? cause : PQresultErrorMessage(result.get()));
  }
  if (status == PGRES_COMMAND_OK)
    rows_changed_ = ParseInteger(PQcmdTuples(result.get())).value_or(0);
  if (status == PGRES_PIPELINE_SYNC) {
    synced_ = false;
    unanswered_bytes_ = 0;
  }
  return result;
}

void Pipeline::Close() {
  connection_.reset();
  parsed_.clear();
  unanswered_ = unanswered_bytes_ = 0;
  synced_ = false;
}

void Pipeline::Check(bool succeeded) {
  if (!succeeded) Fail(PQerrorMessage(connection_.get()));
}

// libpq indents its advice on lines of their own.
void Pipeline::Fail(std::string_view cause) {
  std::vector<std::string> lines;
  for (const std::string_view line : Split(Trim(cause), '\n')) {
    if (!line.starts_with('\t')) lines.push_back(OneLine(line));
  }
  Close();
  throw StoreError(Join(lines, "; "));
}

std::string Pipeline::LocalAddress() {
  sockaddr_in address{};
  socklen_t size = sizeof(address);
  std::array<char, INET_ADDRSTRLEN> text{};
  if (getsockname(PQsocket(Connection()), reinterpret_cast<sockaddr*>(&address), &size) == 0 &&
      address.sin_family == AF_INET) {
    inet_ntop(AF_INET, &address.sin_addr, text.data(), text.size());
  }
  return text.data();
}

}  // namespace heartwatch
