#include "evaluator/store/postgres_schema.h"

#include <fmt/core.h>

namespace heartwatch {
namespace {

constexpr Duration kMigrationPatience = 5min;

// Entry N takes a store from version N to N + 1. Released entries never change.
// The tables of tables.h hold what SQLite's do. Those that change all the time leave room in each
// page, so that an update touches no index.
constexpr std::array kPostgresMigrations{R"sql(
  CREATE TABLE format (version bigint NOT NULL);
  INSERT INTO format VALUES (0);
  CREATE TABLE leader (
    term bigint NOT NULL, holder bytea NOT NULL, renewals bigint NOT NULL, link_key bytea NOT NULL);
  INSERT INTO leader VALUES (0, '', 0, '');
  CREATE TABLE last_write (term bigint NOT NULL, batch bigint NOT NULL);
  INSERT INTO last_write VALUES (0, 0);
  CREATE TABLE members (id bytea PRIMARY KEY, status bytea NOT NULL, seen_at timestamptz NOT NULL);

  CREATE TABLE meta (key bytea PRIMARY KEY, record bytea NOT NULL);
  CREATE TABLE agents (slot bigint PRIMARY KEY, record bytea NOT NULL) WITH (fillfactor = 70);
  CREATE TABLE agent_times (
    slot bigint PRIMARY KEY, heard_at bigint, last_success bigint, progress_at bigint NOT NULL)
    WITH (fillfactor = 40);
  CREATE TABLE incidents (id bigint PRIMARY KEY, record bytea NOT NULL);
  CREATE TABLE silences (id bigint PRIMARY KEY, record bytea NOT NULL);
  CREATE TABLE outbox (id bigint PRIMARY KEY, record bytea NOT NULL);
  CREATE TABLE spool (path bytea PRIMARY KEY, stamp bytea NOT NULL);
  CREATE TABLE events (
    id bigint PRIMARY KEY, at bigint NOT NULL, agent bytea NOT NULL, json bytea NOT NULL,
    type bytea NOT NULL);
  CREATE INDEX events_by_agent ON events (agent, id) INCLUDE (at, type);
  CREATE TABLE notifications (
    id bigint PRIMARY KEY, at bigint NOT NULL, agent bytea NOT NULL, receiver bytea NOT NULL,
    notice bytea NOT NULL, urgency bytea NOT NULL, event bigint NOT NULL, progress bytea NOT NULL,
    finished_at bigint, attempts bigint NOT NULL, answer bytea NOT NULL);
  CREATE INDEX notifications_by_agent ON notifications (agent, id);
  CREATE TABLE runs (
    id bigint PRIMARY KEY, agent bytea NOT NULL, number bigint NOT NULL, at bigint NOT NULL,
    succeeded bigint NOT NULL, duration bigint, output_bytes bigint NOT NULL, record bytea NOT NULL);
  CREATE INDEX runs_by_agent ON runs (agent, number);
  CREATE TABLE run_outputs (id bigint PRIMARY KEY, text bytea NOT NULL);
  CREATE FUNCTION drop_run_output() RETURNS trigger LANGUAGE plpgsql AS
    'BEGIN DELETE FROM heartwatch.run_outputs WHERE id = old.id; RETURN NULL; END';
  CREATE TRIGGER run_output_dropped AFTER DELETE OR UPDATE OF output_bytes ON runs
    FOR EACH ROW WHEN (old.output_bytes > 0) EXECUTE FUNCTION drop_run_output();
  CREATE TABLE tallies (
    id bigint PRIMARY KEY, agent bytea NOT NULL, earliest bigint NOT NULL, latest bigint NOT NULL,
    size bigint NOT NULL, failed bigint NOT NULL, missed bigint NOT NULL, marks bytea NOT NULL);
  CREATE INDEX tallies_by_agent ON tallies (agent, earliest);
  CREATE TABLE last_outputs (agent bytea PRIMARY KEY, text bytea NOT NULL);
)sql",
                                         // As SQLite's version 3, and the tables of one row get
                                         // keys. Every write locks `last_write` first, so this
                                         // does too.
                                         R"sql(
  ALTER TABLE last_write ADD COLUMN only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row);

  ALTER TABLE agent_times ADD COLUMN logged_until bigint NOT NULL DEFAULT 0;

  ALTER TABLE events ADD COLUMN known_since bigint, ADD COLUMN standing bytea NOT NULL DEFAULT '';
  UPDATE events AS archiving SET known_since = (
    SELECT at FROM events WHERE agent = archiving.agent AND id > coalesce((
      SELECT id FROM events WHERE agent = archiving.agent AND id < archiving.id
        AND type = 'AGENT_ARCHIVED' ORDER BY id DESC LIMIT 1), 0) ORDER BY id LIMIT 1)
    WHERE type = 'AGENT_ARCHIVED';
  CREATE INDEX archivings ON events (agent, at, known_since) WHERE known_since IS NOT NULL;

  CREATE INDEX failed_runs ON runs (agent, number) WHERE succeeded = 0;
  CREATE TABLE run_logs (
    id bigint PRIMARY KEY, agent bytea NOT NULL, report bigint NOT NULL, run_id bytea NOT NULL,
    text bytea NOT NULL);
  CREATE INDEX run_logs_by_agent ON run_logs (agent);
  ALTER TABLE last_outputs ADD COLUMN archived_at bigint;
  CREATE INDEX archived_outputs ON last_outputs (archived_at) WHERE archived_at IS NOT NULL;

  ALTER TABLE format ADD COLUMN only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row);
  ALTER TABLE leader ADD COLUMN only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row);
)sql",
                                         R"sql(
  CREATE TABLE push_groups (slot bigint PRIMARY KEY, record bytea NOT NULL, metrics bytea NOT NULL)
    WITH (fillfactor = 70);
)sql",
                                         R"sql(
  CREATE TABLE audit_log (
    id bigint PRIMARY KEY, at bigint NOT NULL, agent bytea NOT NULL, json bytea NOT NULL);
  CREATE INDEX audit_log_by_agent ON audit_log (agent, id);
)sql",
                                         R"sql(
  CREATE TABLE side_pings (
    id bigint PRIMARY KEY, agent bytea NOT NULL, number bigint NOT NULL, at bigint NOT NULL,
    record bytea NOT NULL, body bytea NOT NULL);
  CREATE INDEX side_pings_by_agent ON side_pings (agent, number);
)sql",
                                         // As SQLite's version 7. The entries come compressed. The
                                         // first lock keeps a leader's writes out of the way.
                                         R"sql(
  LOCK TABLE last_write;
  CREATE TABLE journal (id bigint PRIMARY KEY, entries bytea NOT NULL);
  ALTER TABLE journal ALTER COLUMN entries SET STORAGE EXTERNAL;
  ALTER TABLE runs ADD COLUMN output bigint;
  ALTER TABLE last_outputs ADD COLUMN output bigint;
  CREATE OR REPLACE FUNCTION drop_run_output() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN
    UPDATE heartwatch.last_outputs
      SET text = (SELECT text FROM heartwatch.run_outputs WHERE id = old.output), output = NULL
      WHERE agent = old.agent AND output = old.output;
    DELETE FROM heartwatch.run_outputs WHERE id = coalesce(old.output, old.id);
    RETURN NULL; END';
)sql"};

int64_t CountRelations(Postgres& database, std::string_view which) {
  return database.Number(fmt::format(
      "SELECT count(*) FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace "
      "WHERE nspname = 'heartwatch' AND {}",
      which));
}

// Creating a schema takes a privilege even if it is there, and an administrator may have made it.
void MigratePostgres(Postgres& database) {
  database.Prepare("SET LOCAL lock_timeout = 0").Run();
  database.Prepare("SELECT pg_advisory_xact_lock(hashtext('heartwatch'))").Run();
  const auto version = static_cast<size_t>(CheckVersion(database));
  if (database.Number("SELECT count(*) FROM pg_namespace WHERE nspname = 'heartwatch'") == 0)
    database.Prepare("CREATE SCHEMA heartwatch").Run();
  for (size_t step = version; step < kPostgresMigrations.size(); ++step)
    database.Prepare(fmt::format("DO $$ BEGIN {} END $$", kPostgresMigrations[step])).Run();
  // Only now, as a table that is published cannot be updated until it has a primary key.
  if (version < kPostgresMigrations.size())
    database.Prepare("UPDATE format SET version = ?1").Run(std::ssize(kPostgresMigrations));
}

}  // namespace

int64_t CheckVersion(Postgres& database) {
  if (CountRelations(database, "relname IN ('format', 'last_write')") < 2) {
    if (CountRelations(database, "true") == 0) return 0;
    throw Unusable("the schema heartwatch has tables, but is not a heartwatch store");
  }
  const int64_t version = database.Number("SELECT version FROM heartwatch.format");
  RefuseNewer(version, kPostgresMigrations.size());
  return version;
}

bool IsLatestPostgresFormat(int64_t version) { return version == std::ssize(kPostgresMigrations); }

std::unique_ptr<Postgres> OpenMigratedPostgres(const std::string& url) {
  auto database = std::make_unique<Postgres>(url, kMigrationPatience);
  database->Transact(Database::Mode::kReadWrite, [&] { MigratePostgres(*database); });
  return database;
}

}  // namespace heartwatch
