#include "evaluator/store/schema.h"

#include <fmt/core.h>

#include <array>

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

constexpr int64_t kApplicationId = 0x68727477;  // "hrtw"

// Entry N takes a store from version N to N + 1. Released entries never change.
// Times are Unix milliseconds. Each `record` is JSON, in the form that records.cc gives it.
constexpr std::array kMigrations{R"sql(
  CREATE TABLE meta (key TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE agents (slot INTEGER PRIMARY KEY, record TEXT NOT NULL);
  CREATE TABLE agent_times (
    slot INTEGER PRIMARY KEY, heard_at INTEGER, last_success INTEGER, progress_at INTEGER NOT NULL);
  CREATE TABLE incidents (id INTEGER PRIMARY KEY, record TEXT NOT NULL);
  CREATE TABLE silences (id INTEGER PRIMARY KEY, record TEXT NOT NULL);
  CREATE TABLE outbox (id INTEGER PRIMARY KEY, record TEXT NOT NULL);
  CREATE TABLE spool (path TEXT PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE events (
    id INTEGER PRIMARY KEY, at INTEGER NOT NULL, agent TEXT NOT NULL, json TEXT NOT NULL);
  CREATE INDEX events_by_agent ON events (agent);
  CREATE TABLE notifications (
    id INTEGER PRIMARY KEY, at INTEGER NOT NULL, agent TEXT NOT NULL, receiver TEXT NOT NULL,
    notice TEXT NOT NULL, urgency TEXT NOT NULL, event INTEGER NOT NULL, progress TEXT NOT NULL,
    finished_at INTEGER, attempts INTEGER NOT NULL, answer TEXT NOT NULL);
  CREATE INDEX notifications_by_agent ON notifications (agent);
)sql"};

int64_t Number(Database& database, const char* sql) {
  return ParseInteger(database.Value(sql)).value_or(0);
}

}  // namespace

int64_t CheckVersion(Database& database) {
  const int64_t version = Number(database, "PRAGMA user_version");
  if (version > std::ssize(kMigrations)) {
    throw StoreError(fmt::format(
        "written by a newer heartwatch: its format is version {}, and this build knows up to {}",
        version, kMigrations.size()));
  }
  const bool empty = version == 0 && Number(database, "SELECT count(*) FROM sqlite_schema") == 0;
  if (!empty && (version < 1 || Number(database, "PRAGMA application_id") != kApplicationId)) {
    throw StoreError("not a heartwatch store");
  }
  return version;
}

void CheckIntegrity(Database& database) {
  const std::string verdict = database.Value("PRAGMA quick_check(1)");
  if (verdict != "ok") throw StoreError("damaged: " + OneLine(verdict));
}

void Migrate(Database& database) {
  const auto version = static_cast<size_t>(CheckVersion(database));
  if (version == kMigrations.size()) return;
  database.Execute("PRAGMA journal_mode = WAL; BEGIN IMMEDIATE");
  for (size_t step = version; step < kMigrations.size(); ++step)
    database.Execute(kMigrations[step]);
  database.Execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT",
                               kApplicationId, kMigrations.size()));
}

}  // namespace heartwatch
