#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

#include "evaluator/base/time.h"
#include "evaluator/store/tables.h"

// What the store needs of an engine. Its SQL is written once, in what SQLite and PostgreSQL both
// understand, with parameters spelt ?1, ?2 and so on.

namespace heartwatch {

// Thrown inside the store, and never out of it.
class StoreError : public std::runtime_error {
 public:
  explicit StoreError(const std::string& what,
                      absl::StatusCode code = absl::StatusCode::kUnavailable)
      : std::runtime_error(what), code_(code) {}

  [[nodiscard]] absl::Status status() const { return {code_, what()}; }

 private:
  absl::StatusCode code_;
};

// For a store that is damaged, newer or foreign, where trying again does not help.
inline StoreError Unusable(const std::string& what) {
  return StoreError(what, absl::StatusCode::kFailedPrecondition);
}

// Throws if a store's format is past the last that this build knows.
void RefuseNewer(int64_t version, size_t known);

template <class Work>
auto Guarded(Work work) -> decltype(work()) {
  try {
    return work();
  } catch (const StoreError& error) {
    return error.status();
  }
}

// Null, a number, or any bytes.
using SqlValue = std::variant<std::monostate, int64_t, std::string_view>;

class Statement {
 public:
  // An engine's side of it.
  class Cursor {
   public:
    virtual ~Cursor() = default;
    virtual void Bind(std::span<const SqlValue> values) = 0;
    virtual void Run() = 0;
    virtual bool Step() = 0;
    [[nodiscard]] virtual SqlValue At(int column) const = 0;
  };

  explicit Statement(std::unique_ptr<Cursor> cursor) : cursor_(std::move(cursor)) {}

  // Binds the values in order. Text must outlive the steps.
  template <class... Bound>
  Statement& With(const Bound&... values) {
    cursor_->Bind(std::array<SqlValue, sizeof...(values)>{ToSql(values)...});
    return *this;
  }

  // For a statement that gives no rows. An engine may send many together, so its failure may be
  // thrown by a later call, and by Commit at the latest.
  template <class... Bound>
  void Run(const Bound&... values) {
    With(values...).cursor_->Run();
  }
  void RunWithAll(std::span<const SqlValue> values) {
    cursor_->Bind(values);
    cursor_->Run();
  }

  // Whether there is a row to read. Using another statement of the database ends the rows.
  bool Step() { return cursor_->Step(); }

  [[nodiscard]] SqlValue At(int column) const { return cursor_->At(column); }
  [[nodiscard]] bool IsNull(int column) const { return At(column).index() == 0; }
  [[nodiscard]] int64_t Integer(int column) const { return Get<int64_t>(column); }
  [[nodiscard]] std::string_view Text(int column) const { return Get<std::string_view>(column); }
  [[nodiscard]] std::optional<Time> TimeAt(int column) const {
    return IsNull(column) ? std::nullopt : std::optional(Time(Duration(Integer(column))));
  }

 private:
  static SqlValue ToSql(int64_t number) { return number; }
  static SqlValue ToSql(std::string_view text) { return text; }
  static SqlValue ToSql(std::optional<Time> time) { return time ? UnixMillis(*time) : SqlValue(); }
  static SqlValue ToSql(std::optional<Duration> span) { return span ? span->count() : SqlValue(); }

  template <class Type>
  [[nodiscard]] Type Get(int column) const {
    const SqlValue value = At(column);
    return std::holds_alternative<Type>(value) ? std::get<Type>(value) : Type();
  }

  std::unique_ptr<Cursor> cursor_;
};

// In bytes.
struct DiskUsage {
  struct Disk {
    int64_t free = 0;
    int64_t total = 0;
  };

  int64_t bytes = 0;
  std::optional<Disk> disk;  // Only a server knows its own.
};

// One connection, for one thread at a time. Every statement runs between Begin and Commit.
class Database {
 public:
  enum class Mode : uint8_t { kReadOnly, kReadWrite };

  virtual ~Database() = default;

  virtual Statement Prepare(const std::string& sql) = 0;

  // Takes a whole row, and adds it or replaces the one with its key. An engine may gather the rows
  // until another statement is used, and among those no key may come twice.
  virtual Statement PreparePut(const Table& table) = 0;

  // A reader sees the store as it was at one moment, and holds up no writer.
  virtual void Begin(Mode mode) = 0;
  virtual void Commit() = 0;
  virtual void RollBack() = 0;
  virtual int64_t RowsChanged() = 0;

  // For an engine that keeps files: the store has proved sound and is to be served, and it is about
  // to be closed.
  virtual void Adopt() {}
  virtual void Checkpoint() {}

  // Lets the next transaction grow the store into half of the room that is otherwise kept free.
  virtual void DipIntoReserve() {}

  // These two run outside any transaction. The second gives up to `most_pages` that hold nothing
  // back to the disk, and says whether there are more.
  virtual DiskUsage MeasureDisk() = 0;
  virtual bool Shrink(int64_t /*most_pages*/) { return false; }

  // The first column of the first row.
  int64_t Number(const std::string& sql) {
    Statement row = Prepare(sql);
    return row.Step() ? row.Integer(0) : 0;
  }

  template <class Work>
  void Transact(Mode mode, Work work) {
    try {
      Begin(mode);
      work();
      Commit();
    } catch (const StoreError&) {
      RollBack();
      throw;
    }
  }
};

// An address is a PostgreSQL URL, or else the path of a SQLite file. To write, this creates the
// store or brings it up to date. One that is damaged, newer or foreign is reported and left
// untouched.
std::unique_ptr<Database> OpenDatabase(const std::string& address, Database::Mode mode);

// Gives `read` the store on a connection of its own, so any thread may call this and the writer
// never waits for it.
template <class Read>
auto ReadStore(const std::string& address, Read read)
    -> absl::StatusOr<std::invoke_result_t<Read, Database&>> {
  try {
    const std::unique_ptr<Database> database = OpenDatabase(address, Database::Mode::kReadOnly);
    std::invoke_result_t<Read, Database&> result;
    database->Transact(Database::Mode::kReadOnly, [&] { result = read(*database); });
    return result;
  } catch (const StoreError& error) {
    return absl::UnavailableError(std::string("the store cannot be read: ") + error.what());
  }
}

}  // namespace heartwatch
