#include "evaluator/store/sqlite_schema.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <array>
#include <filesystem>

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

constexpr int64_t kApplicationId = 0x68727477;  // "hrtw"

// Entry N takes a store from version N to N + 1. Released entries never change.
// Times are Unix milliseconds. Each `record` is JSON, in the form that records.cc gave it then.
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
)sql",
                                 // Boots and starts become processes, and an incident's flags
                                 // become named states. A null in a patch removes its key.
                                 // Runs get a history, and outputs leave the agents' records.
                                 R"sql(
  UPDATE agents SET record = json_patch(record, json_object(
    'boots', NULL, 'starts', NULL, 'clean_exit', NULL,
    'processes', json((SELECT json_group_array(json(process)) FROM (
      SELECT json_patch(value, json_object('id', NULL, 'boot_id', value ->> 'id')) AS process
        FROM json_each(record, '$.boots')
      UNION ALL
      SELECT json_patch(value, json_object(
          'at', NULL, 'started', value ->> 'at', 'heard', value ->> 'at',
          'fate', CASE WHEN key + 1 < json_array_length(record, '$.starts')
                       THEN iif(record ->> printf('$.starts[%d].restart', key + 1), 'ended', 'clean-exit')
                       WHEN record ->> 'clean_exit' THEN 'clean-exit' END))
        FROM json_each(record, '$.starts')
      UNION ALL
      SELECT json_object('fate', 'clean-exit')
        WHERE record ->> 'clean_exit' AND record ->> 'starts' IS NULL)))))
    WHERE coalesce(record ->> 'boots', record ->> 'starts', record ->> 'clean_exit') NOT NULL;
  UPDATE agents SET record = json_patch(record, json_object(
    'finished_runs', NULL,
    'finishes', json((SELECT json_group_array(json_object('id', value, 'at', coalesce(heard_at, 0)))
                        FROM json_each(record, '$.finished_runs'), agent_times
                        WHERE agent_times.slot = agents.slot AND value NOT LIKE ' %'))))
    WHERE record ->> 'finished_runs' NOT NULL;
  UPDATE incidents SET record = json_patch(record, json_object(
    'steps', NULL, 'next_step', NULL, 'step_at', NULL, 'remind_at', NULL, 'unanswered', NULL,
    'awaiting', NULL, 'fell_back', NULL, 'flapping', NULL, 'stop_done', NULL,
    'ladder', json_object(
      'steps', record -> 'steps', 'next', record -> 'next_step', 'step_at', record -> 'step_at',
      'remind_at', record -> 'remind_at', 'awaiting', record -> 'awaiting',
      'uptake', CASE WHEN record ->> 'fell_back' THEN 'fell-back'
                     WHEN record ->> 'unanswered' THEN 'awaited' END),
    'phase', CASE WHEN record ->> 'recovered' NOT NULL THEN 'steadying'
                  WHEN record ->> 'flapping' THEN 'flapping' END,
    'settles_at', (record ->> 'changed_at') + 900000,
    'worst', CASE WHEN record ->> '$.opened.reason' IN ('run-overdue', 'heartbeat-stale') THEN 'silent'
                  WHEN record ->> '$.opened.reason' IN ('degraded-too-long', 'no-progress')
                  THEN 'impaired' ELSE 'failing' END,
    'blame', json_object('on', 'itself'),
    'rings', json((SELECT json_group_array(json_object('receiver', told.value ->> 'receiver', 'tag', tag.value,
                                                        'for_it', json('true')))
                     FROM json_each(record, '$.told') AS told, json_each(told.value, '$.ringing') AS tag)),
    'stop', iif(record ->> 'stop_done', 'ran', NULL)));
  UPDATE outbox SET record = json_set(record, '$.evidence.steady_for', 900000)
    WHERE record ->> 'flapping';

  ALTER TABLE events ADD COLUMN type TEXT NOT NULL DEFAULT '';
  UPDATE events SET type = json ->> 'type';
  DROP INDEX events_by_agent;
  CREATE INDEX events_by_agent ON events (agent, id, at, type);

  CREATE TABLE runs (
    id INTEGER PRIMARY KEY, agent TEXT NOT NULL, number INTEGER NOT NULL, at INTEGER NOT NULL,
    succeeded INTEGER NOT NULL, duration INTEGER, output_bytes INTEGER NOT NULL, record TEXT NOT NULL);
  CREATE INDEX runs_by_agent ON runs (agent, number, at, succeeded, duration, output_bytes);
  CREATE TABLE run_outputs (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
  CREATE TRIGGER run_deleted AFTER DELETE ON runs
    BEGIN DELETE FROM run_outputs WHERE id = old.id; END;
  CREATE TRIGGER run_output_dropped AFTER UPDATE OF output_bytes ON runs
    BEGIN DELETE FROM run_outputs WHERE id = old.id; END;
  CREATE TABLE tallies (
    id INTEGER PRIMARY KEY, agent TEXT NOT NULL, earliest INTEGER NOT NULL, latest INTEGER NOT NULL,
    size INTEGER NOT NULL, failed INTEGER NOT NULL, missed INTEGER NOT NULL, marks TEXT NOT NULL);
  CREATE INDEX tallies_by_agent ON tallies (agent, earliest, latest, size, failed, missed);
  CREATE TABLE last_outputs (agent TEXT PRIMARY KEY, text TEXT NOT NULL);
  INSERT INTO last_outputs
    SELECT record ->> 'id', record ->> 'output' FROM agents WHERE record ->> 'output' NOT NULL;
  UPDATE agents SET record = json_set(record, '$.output_digest', 1) WHERE record ->> 'output' NOT NULL;
)sql",
                                 // History outlasts archiving, and each row of times says how much
                                 // of the log of times it supersedes. An earlier watch is taken to
                                 // have begun with its first event.
                                 R"sql(
  ALTER TABLE agent_times ADD COLUMN logged_until INTEGER NOT NULL DEFAULT 0;
  UPDATE agent_times SET logged_until = max(coalesce(heard_at, 0), progress_at,
    coalesce((SELECT record ->> 'known_since' FROM agents WHERE slot = agent_times.slot), 0));

  ALTER TABLE events ADD COLUMN known_since INTEGER;
  ALTER TABLE events ADD COLUMN standing TEXT NOT NULL DEFAULT '';
  UPDATE events AS archiving SET known_since = (
    SELECT at FROM events WHERE agent = archiving.agent AND id > coalesce((
      SELECT id FROM events WHERE agent = archiving.agent AND id < archiving.id
        AND type = 'AGENT_ARCHIVED' ORDER BY id DESC LIMIT 1), 0) ORDER BY id LIMIT 1)
    WHERE type = 'AGENT_ARCHIVED';
  CREATE INDEX archivings ON events (agent, at, known_since) WHERE known_since IS NOT NULL;

  CREATE INDEX failed_runs ON runs (agent, number, succeeded) WHERE succeeded = 0;
  CREATE TABLE run_logs (
    id INTEGER PRIMARY KEY, agent TEXT NOT NULL, report INTEGER NOT NULL, run_id TEXT NOT NULL,
    text TEXT NOT NULL);
  CREATE INDEX run_logs_by_agent ON run_logs (agent);
  ALTER TABLE last_outputs ADD COLUMN archived_at INTEGER;
  CREATE INDEX archived_outputs ON last_outputs (archived_at) WHERE archived_at IS NOT NULL;
)sql",
                                 R"sql(
  CREATE TABLE push_groups (slot INTEGER PRIMARY KEY, record TEXT NOT NULL, metrics TEXT NOT NULL);
)sql",
                                 R"sql(
  CREATE TABLE audit_log (
    id INTEGER PRIMARY KEY, at INTEGER NOT NULL, agent TEXT NOT NULL, json TEXT NOT NULL);
  CREATE INDEX audit_log_by_agent ON audit_log (agent);
)sql",
                                 R"sql(
  CREATE TABLE side_pings (
    id INTEGER PRIMARY KEY, agent TEXT NOT NULL, number INTEGER NOT NULL, at INTEGER NOT NULL,
    record TEXT NOT NULL, body TEXT NOT NULL);
  CREATE INDEX side_pings_by_agent ON side_pings (agent, number);
)sql",
                                 // A run names its row of `run_outputs`, unless that has the run's
                                 // own id. A last output may name the same row, and gets its own
                                 // text only when the run loses it.
                                 R"sql(
  CREATE TABLE journal (id INTEGER PRIMARY KEY, entries BLOB NOT NULL);
  ALTER TABLE runs ADD COLUMN output INTEGER;
  ALTER TABLE last_outputs ADD COLUMN output INTEGER;
  DROP TRIGGER run_deleted;
  CREATE TRIGGER run_deleted AFTER DELETE ON runs WHEN old.output_bytes > 0 BEGIN
    UPDATE last_outputs SET text = (SELECT text FROM run_outputs WHERE id = old.output), output = NULL
      WHERE agent = old.agent AND output = old.output;
    DELETE FROM run_outputs WHERE id = coalesce(old.output, old.id);
  END;
  DROP TRIGGER run_output_dropped;
  CREATE TRIGGER run_output_dropped AFTER UPDATE OF output_bytes ON runs WHEN old.output_bytes > 0 BEGIN
    UPDATE last_outputs SET text = (SELECT text FROM run_outputs WHERE id = old.output), output = NULL
      WHERE agent = old.agent AND output = old.output;
    DELETE FROM run_outputs WHERE id = coalesce(old.output, old.id);
  END;
)sql"};

// The most room that a migration takes, in the log and then in the file. From version 1 it rewrites
// nearly every row and copies the outputs. From version 2 it rewrites the agents' times and the
// pages that have an archiving, and makes two small indexes. From version 3 on it adds tables.
int64_t RoomToMigrate(Sqlite& database, int64_t version) {
  static_assert(kMigrations.size() == 7, "allow for the new migration");
  constexpr int64_t kNewTables = 1 << 20;
  if (version >= 3) return kNewTables;
  const int64_t whole = 3 * database.BytesInUse();
  if (version == 1) return kNewTables + whole;
  return kNewTables +
         std::min(whole, database.Number(
                             "SELECT 200 * (SELECT count(*) FROM agent_times) + 16384 * (SELECT "
                             "count(*) FROM events WHERE type = 'AGENT_ARCHIVED') + (SELECT "
                             "coalesce(sum(3 * (octet_length(agent) + 40)), 0) FROM runs WHERE "
                             "succeeded = 0)"));
}

void RequireRoomToMigrate(const std::string& path) {
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) return;
  Sqlite database(path, Database::Mode::kReadOnly);
  const int64_t version = CheckVersion(database);
  if (version == 0 || version == std::ssize(kMigrations)) return;
  const int64_t needed = RoomToMigrate(database, version);
  const std::optional<DiskUsage::Disk> disk = database.MeasureDisk().disk;
  if (!disk || disk->free >= needed) return;
  throw Unusable(
      fmt::format("migrating it from format {} needs {} MiB free on its disk, which has {} MiB; "
                  "the store is unchanged",
                  version, (needed >> 20) + 1, disk->free >> 20));
}

// Opening to write could already change the file, by applying its log.
void CheckSound(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (!fs::exists(path, ignored)) return;
  if (fs::is_empty(path, ignored) && fs::exists(path + "-wal", ignored) &&
      !fs::is_empty(path + "-wal", ignored)) {
    throw Unusable("damaged: it is empty, but its write-ahead log is not");
  }
  Sqlite database(path, Database::Mode::kReadOnly);
  CheckVersion(database);
  Statement verdict = database.Prepare("PRAGMA quick_check(1)");
  if (verdict.Step() && verdict.Text(0) != "ok")
    throw Unusable("damaged: " + OneLine(verdict.Text(0)));
}

void Migrate(Sqlite& database) {
  const auto version = static_cast<size_t>(CheckVersion(database));
  if (version == kMigrations.size()) return;
  if (version == 0) database.Execute("PRAGMA auto_vacuum = INCREMENTAL");
  database.Execute("PRAGMA journal_mode = WAL");
  // Whether it succeeds or fails, the log is as large as all that it has written.
  const absl::Cleanup release = [&] { database.Attempt("PRAGMA wal_checkpoint(TRUNCATE)"); };
  database.Transact(Database::Mode::kReadWrite, [&] {
    for (size_t step = version; step < kMigrations.size(); ++step)
      database.Execute(kMigrations[step]);
    database.Execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                 kApplicationId, kMigrations.size()));
  });
}

}  // namespace

int64_t CheckVersion(Sqlite& database) {
  const int64_t version = database.Number("PRAGMA user_version");
  RefuseNewer(version, kMigrations.size());
  const bool empty = version == 0 && database.Number("SELECT count(*) FROM sqlite_schema") == 0;
  if (!empty && (version < 1 || database.Number("PRAGMA application_id") != kApplicationId)) {
    throw Unusable("not a heartwatch store");
  }
  return version;
}

std::unique_ptr<Sqlite> OpenMigratedSqlite(const std::string& path) {
  CheckSound(path);
  RequireRoomToMigrate(path);
  auto database = std::make_unique<Sqlite>(path, Database::Mode::kReadWrite);
  // Debian's SQLite would write every page of the journal once more, as zeros, when it is folded.
  database->Execute(
      "PRAGMA synchronous = FULL; PRAGMA cache_size = -1000; PRAGMA journal_size_limit = 16777216; "
      "PRAGMA secure_delete = FAST");
  Migrate(*database);
  return database;
}

std::unique_ptr<Sqlite> ReadMigratedSqlite(const std::string& path) {
  CheckSound(path);
  auto file = std::make_unique<Sqlite>(path, Database::Mode::kReadOnly);
  if (CheckVersion(*file) == std::ssize(kMigrations)) return file;
  std::unique_ptr<Sqlite> copy = file->TemporaryCopy();
  Migrate(*copy);
  return copy;
}

}  // namespace heartwatch
