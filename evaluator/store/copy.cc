#include "evaluator/store/copy.h"

#include <fmt/core.h>

#include "evaluator/store/postgres_schema.h"
#include "evaluator/store/sqlite_schema.h"
#include "evaluator/store/state.h"
#include "evaluator/store/times_log.h"

namespace heartwatch {
namespace {

constexpr Database::Mode kReading = Database::Mode::kReadOnly;
constexpr Database::Mode kWriting = Database::Mode::kReadWrite;

// Both are in a transaction.
void CopyTables(Database& from, Database& to) {
  for (const Table* table : kTables) {
    Statement put = to.PreparePut(*table);
    std::vector<SqlValue> values(table->width());
    Statement rows = from.Prepare(fmt::format("SELECT {} FROM {}", table->columns, table->name));
    while (rows.Step()) {
      for (size_t i = 0; i < values.size(); ++i) values[i] = rows.At(static_cast<int>(i));
      put.RunWithAll(values);
    }
  }
}

void RefuseIfServed(Postgres& database) {
  if (database.Number("SELECT count(*) FROM members WHERE seen_at > now() - interval '10s'") > 0)
    throw Unusable("the database has been in use within the last 10 s: stop every instance first");
}

// `before` is given the database as it is copied.
void CopyToFile(const std::string& url, const std::string& path,
                const std::function<void(Postgres&)>& before) {
  Postgres from(url);
  from.Transact(kReading, [&] {
    const int64_t version = CheckVersion(from);
    if (version == 0) throw Unusable("there is no store");
    if (!IsLatestPostgresFormat(version))
      throw Unusable("its format is older: serve it once first");
    before(from);
    const std::unique_ptr<Sqlite> to = OpenMigratedSqlite(path);
    to->Transact(kWriting, [&] { CopyTables(from, *to); });
    to->Execute("PRAGMA journal_mode = DELETE");  // Leaves one file.
  });
}

}  // namespace

absl::Status BackUpStore(const std::string& address, const std::string& file) {
  return Guarded([&] {
    if (IsPostgres(address)) {
      CopyToFile(address, file, [](Postgres&) {});
      return absl::OkStatus();
    }
    const LoggedTimes logged = TimesLog::Read(address);
    Sqlite database(address, kReading);
    const int64_t version = CheckVersion(database);
    database.Execute("PRAGMA synchronous = FULL");
    database.Prepare("VACUUM INTO ?1").Run(file);
    Sqlite copy(file, kWriting);
    Pace pace({});
    if (!logged.listening_at) return absl::OkStatus();
    copy.Transact(kWriting, [&] {
      version < 3 ? logged.WriteToOlderFormat(copy, pace) : logged.WriteTo(copy, pace);
    });
    return absl::OkStatus();
  });
}

absl::Status CopyToPostgres(const std::string& path, const std::string& url,
                            const std::string& link_key) {
  return Guarded([&] {
    const std::unique_ptr<Sqlite> from = ReadMigratedSqlite(path);
    ReadState(*from);
    const std::unique_ptr<Postgres> to = OpenMigratedPostgres(url);
    to->Transact(kWriting, [&] {
      // While this row is locked, an instance that starts cannot lead.
      to->Prepare("UPDATE leader SET link_key = ?1, holder = ''").Run(link_key);
      if (to->Number("SELECT count(*) FROM meta") > 0) {
        throw Unusable(
            "the database already has a store; to discard it: DROP SCHEMA heartwatch CASCADE");
      }
      RefuseIfServed(*to);
      from->Transact(kReading, [&] { CopyTables(*from, *to); });
      Pace pace({});
      TimesLog::Read(path).WriteTo(*to, pace);
    });
    return absl::OkStatus();
  });
}

absl::StatusOr<std::string> CopyFromPostgres(const std::string& url, const std::string& path) {
  return Guarded([&]() -> absl::StatusOr<std::string> {
    std::string link_key;
    CopyToFile(url, path, [&](Postgres& from) {
      RefuseIfServed(from);
      if (Statement row = from.Prepare("SELECT link_key FROM leader"); row.Step())
        link_key = row.Text(0);
    });
    return link_key;
  });
}

}  // namespace heartwatch
