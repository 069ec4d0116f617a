#include "evaluator/store/sqlite.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include "evaluator/base/text.h"
#include "evaluator/store/compression.h"

namespace heartwatch {
namespace {

constexpr int kBusyMillis = 1000;

StoreError LastErrorOf(sqlite3* database) {
  const bool full = sqlite3_errcode(database) == SQLITE_FULL;
  return StoreError(sqlite3_errmsg(database),
                    full ? absl::StatusCode::kResourceExhausted : absl::StatusCode::kUnavailable);
}

// As in PostgreSQL, and in SQLite from 3.43 on.
void OctetLength(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
  sqlite3_result_int(context, sqlite3_value_bytes(values[0]));
}

class SqliteCursor final : public Statement::Cursor {
 public:
  SqliteCursor(sqlite3* database, const std::string& sql) {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(database, sql.c_str(), -1, &statement, nullptr) != SQLITE_OK) {
      throw StoreError(sqlite3_errmsg(database));
    }
    statement_.reset(statement);
  }

  void Bind(std::span<const SqlValue> values) override {
    sqlite3_reset(statement_.get());
    int index = 0;
    for (const SqlValue& value : values) {
      if (const auto* number = std::get_if<int64_t>(&value)) {
        sqlite3_bind_int64(statement_.get(), ++index, *number);
      } else if (const auto* text = std::get_if<std::string_view>(&value)) {
        BindBytes(++index, *text);
      } else {
        sqlite3_bind_null(statement_.get(), ++index);
      }
    }
  }

  void Run() override { Step(); }

  bool Step() override {
    const int result = sqlite3_step(statement_.get());
    if (result == SQLITE_ROW || result == SQLITE_DONE) return result == SQLITE_ROW;
    sqlite3_reset(statement_.get());  // Which reports the error again.
    throw LastErrorOf(sqlite3_db_handle(statement_.get()));
  }

  [[nodiscard]] SqlValue At(int column) const override {
    sqlite3_value* value = sqlite3_column_value(statement_.get(), column);
    const int type = sqlite3_value_type(value);
    if (type == SQLITE_NULL) return {};
    if (type == SQLITE_INTEGER) return int64_t{sqlite3_value_int64(value)};
    const auto* text = static_cast<const char*>(sqlite3_value_blob(value));
    return std::string_view(text, static_cast<size_t>(sqlite3_value_bytes(value)));
  }

 private:
  // A frame is no text.
  void BindBytes(int index, std::string_view bytes) {
    if (IsCompressed(bytes)) {
      sqlite3_bind_blob64(statement_.get(), index, bytes.data(), bytes.size(), SQLITE_STATIC);
    } else {
      sqlite3_bind_text64(statement_.get(), index, bytes.empty() ? "" : bytes.data(), bytes.size(),
                          SQLITE_STATIC, SQLITE_UTF8);
    }
  }

  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_{nullptr, &sqlite3_finalize};
};

}  // namespace

Sqlite::Sqlite(const std::string& path, Mode mode) : database_(nullptr, &sqlite3_close_v2) {
  const int access =
      mode == Mode::kReadOnly ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  sqlite3* database = nullptr;
  const int result =
      sqlite3_open_v2(path.c_str(), &database, access | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(database);
  if (result != SQLITE_OK) throw StoreError(sqlite3_errstr(result));
  sqlite3_busy_timeout(database, kBusyMillis);
  // Closing a store that turned out to be damaged must not change it.
  sqlite3_db_config(database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  sqlite3_create_function(database, "octet_length", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr,
                          &OctetLength, nullptr, nullptr);
}

Statement Sqlite::Prepare(const std::string& sql) {
  return Statement(std::make_unique<SqliteCursor>(database_.get(), sql));
}

// Replacing a whole row is a little quicker than updating it, unless that disturbs an index.
Statement Sqlite::PreparePut(const Table& table) {
  const std::string values =
      "VALUES (" + Join(std::vector<std::string>(table.width(), "?"), ", ") + ")";
  if (table.fixed > 1) return Prepare(table.Put(values));
  return Prepare(
      fmt::format("INSERT OR REPLACE INTO {} ({}) {}", table.name, table.columns, values));
}

void Sqlite::Begin(Mode mode) {
  if (mode == Mode::kReadOnly) return Execute("BEGIN");
  int moved = 0;
  sqlite3_file_control(database_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  if (moved != 0) throw StoreError("its file has been removed or replaced");
  if (adopted_) LimitGrowth();
  Execute("BEGIN IMMEDIATE");
}

// SQLite has often rolled back by itself, so a failure here means nothing.
void Sqlite::RollBack() {
  Attempt("ROLLBACK");
  if (adopted_) ReleaseLogIfTight();
}

int64_t Sqlite::RowsChanged() { return sqlite3_changes64(database_.get()); }

std::unique_ptr<Sqlite> Sqlite::TemporaryCopy() {
  auto copy = std::make_unique<Sqlite>("", Mode::kReadWrite);
  sqlite3* target = copy->database_.get();
  sqlite3_backup* backup = sqlite3_backup_init(target, "main", database_.get(), "main");
  const int result = backup != nullptr ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(target);
  sqlite3_backup_finish(backup);
  if (result != SQLITE_DONE) throw StoreError(sqlite3_errstr(result));
  return copy;
}

void Sqlite::Execute(const std::string& sql) {
  if (sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
    throw LastErrorOf(database_.get());
  }
}

void Sqlite::Attempt(const std::string& sql) {
  sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr);
}

}  // namespace heartwatch
