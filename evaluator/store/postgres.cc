#include "evaluator/store/postgres.h"

#include <fmt/core.h>
#include <libpq-fe.h>

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

// Fixed in PostgreSQL's catalogue. All text is sent and kept as bytes, so that NUL, broken UTF-8
// and the database's encoding make no difference.
constexpr unsigned kBytea = 17;
constexpr unsigned kBigint = 20;
constexpr unsigned kInteger = 23;
constexpr unsigned kByteaArray = 1001;
constexpr unsigned kBigintArray = 1016;

constexpr size_t kMostGatheredBytes = 128 << 10;

// For each transaction, since a pooler may give the next one another session. A commit must reach
// the disk, whatever the server's habit. Every statement has an index to use, which the planner
// would pass over while it believes a table to be empty.
constexpr const char* kTransactionSettings =
    "SELECT set_config('search_path', 'heartwatch', true), set_config('lock_timeout', '1s', true), "
    "set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true), "
    "set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), "
    "true)";

template <class Number>
void AppendBigEndian(std::string& bytes, Number number) {
  for (size_t left = sizeof(number); left-- > 0;) bytes += static_cast<char>(number >> (8 * left));
}

// Only numbers are ever null.
WireValue ToWire(const SqlValue& value) {
  if (const auto* text = std::get_if<std::string_view>(&value)) return {kBytea, std::string(*text)};
  WireValue wire{kBigint, std::nullopt};
  if (const auto* number = std::get_if<int64_t>(&value))
    AppendBigEndian(wire.bytes.emplace(), *number);
  return wire;
}

// As array_send writes it: dimensions, flags, the type, then a length and a lower bound.
WireValue ArrayOf(const WireValue& elements, uint32_t count) {
  std::string bytes;
  for (const uint32_t field : {1U, 0U, elements.type, count, 1U}) AppendBigEndian(bytes, field);
  return {elements.type == kBytea ? kByteaArray : kBigintArray, bytes + *elements.bytes};
}

}  // namespace

bool IsPostgres(std::string_view address) {
  return address.starts_with("postgresql://") || address.starts_with("postgres://");
}

class Postgres::Query final : public Statement::Cursor {
 public:
  Query(Postgres& database, const std::string& sql)
      : database_(database), sql_(Replace(sql, "?", "$")) {}

  void Bind(std::span<const SqlValue> values) override {
    values_.resize(values.size());
    std::ranges::transform(values, values_.begin(), ToWire);
    row_.reset();
  }

  void Run() override { database_.Flushed().Send(sql_, values_); }

  bool Step() override {
    if (!row_) Run();
    row_ = database_.pipeline_.NextRow();
    return row_ != nullptr;
  }

  [[nodiscard]] SqlValue At(int column) const override {
    if (PQgetisnull(row_.get(), 0, column) != 0) return {};
    const std::string_view bytes(PQgetvalue(row_.get(), 0, column),
                                 static_cast<size_t>(PQgetlength(row_.get(), 0, column)));
    const Oid type = PQftype(row_.get(), column);
    if (type != kBigint && type != kInteger) return bytes;
    int64_t number = (bytes[0] & 0x80) != 0 ? -1 : 0;
    for (const char byte : bytes) number = number << 8 | static_cast<uint8_t>(byte);
    return number;
  }

 private:
  Postgres& database_;
  std::string sql_;
  std::vector<WireValue> values_;
  Pipeline::Row row_{nullptr, &PQclear};
};

class Postgres::Put final : public Statement::Cursor {
 public:
  Put(Postgres& database, const Table& table) : database_(database), table_(table) {}

  void Bind(std::span<const SqlValue> values) override {
    row_.assign(values.begin(), values.end());
  }
  void Run() override { database_.Gather(table_, row_); }
  bool Step() override { return false; }
  [[nodiscard]] SqlValue At(int /*column*/) const override { return {}; }

 private:
  Postgres& database_;
  const Table& table_;
  std::vector<SqlValue> row_;
};

Statement Postgres::Prepare(const std::string& sql) {
  return Statement(std::make_unique<Query>(*this, sql));
}

Statement Postgres::PreparePut(const Table& table) {
  return Statement(std::make_unique<Put>(*this, table));
}

void Postgres::Gather(const Table& table, std::span<const SqlValue> row) {
  if (gathering_ != &table || gathered_bytes_ >= kMostGatheredBytes) {
    Flushed();
    gathering_ = &table;
    columns_.assign(row.size(), {0, ""});
    gathered_bytes_ = gathered_ = 0;
  }
  for (size_t i = 0; i < row.size(); ++i) {
    const auto [type, bytes] = ToWire(row[i]);
    columns_[i].type = type;
    AppendBigEndian(*columns_[i].bytes, bytes ? static_cast<int32_t>(bytes->size()) : -1);
    if (!bytes) continue;
    *columns_[i].bytes += *bytes;
    gathered_bytes_ += bytes->size();
  }
  ++gathered_;
}

Pipeline& Postgres::Flushed() {
  if (const Table* table = std::exchange(gathering_, nullptr)) {
    std::vector<std::string> arrays;
    for (WireValue& column : columns_) {
      column = ArrayOf(column, gathered_);
      arrays.push_back(fmt::format("unnest(${})", arrays.size() + 1));
    }
    pipeline_.Send(table->Put("SELECT " + Join(arrays, ", ")), columns_);
    columns_.clear();
  }
  return pipeline_;
}

void Postgres::Begin(Mode mode) {
  pipeline_.Send(mode == Mode::kReadOnly ? "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
                                         : "BEGIN ISOLATION LEVEL READ COMMITTED");
  pipeline_.Send(kTransactionSettings);
}

void Postgres::Commit() {
  Flushed().Send("COMMIT");
  pipeline_.Settle();
}

void Postgres::RollBack() {
  gathering_ = nullptr;
  pipeline_.Close();
}

DiskUsage Postgres::MeasureDisk() {
  DiskUsage usage;
  Transact(Mode::kReadOnly, [&] {
    usage.bytes = Number(
        "SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class "
        "WHERE relnamespace = 'heartwatch'::regnamespace AND relkind = 'r'");
  });
  return usage;
}

void Postgres::Evict(std::string_view table, std::string_view condition) {
  Flushed().Send(fmt::format(
      "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE relation = '{}'::regclass AND "
      "database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND "
      "mode = 'RowExclusiveLock' AND pid <> pg_backend_pid() AND {}",
      table, condition));
}

}  // namespace heartwatch
