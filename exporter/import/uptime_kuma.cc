// The push monitors in kuma.db, of Uptime Kuma 1.x or 2.x.

#include <fmt/core.h>

#include <fstream>
#include <map>

#include "evaluator/base/files.h"
#include "evaluator/base/url.h"
#include "evaluator/store/sqlite.h"
#include "exporter/import/kinds.h"

namespace heartwatch {
namespace {

// Kuma waits this much longer than a monitor's interval.
constexpr Duration kKumaBuffer = 1s;

// Opens the database without creating files. Even to read, SQLite would make the two files that go
// with a database in WAL mode.
Sqlite OpenUntouched(const std::string& path, bool wal_mode) {
  std::error_code ignored;
  const auto open = [&](std::string_view how) {
    return Sqlite(fmt::format("file:{}?{}", PercentEncode(path), how), Sqlite::Mode::kReadOnly);
  };
  if (!wal_mode) return open("mode=ro");
  if (!std::filesystem::exists(path + "-wal", ignored)) return open("immutable=1");
  if (std::filesystem::exists(path + "-shm", ignored)) return open("readonly_shm=1");
  // A log with no -shm file is a copy that nobody writes. Without locks, its index stays in memory.
  Sqlite copy = open("vfs=unix-none");
  copy.Execute("PRAGMA locking_mode = EXCLUSIVE");
  return copy;
}

// Versions differ in their tables and columns.
bool HasColumn(Sqlite& kuma, std::string_view table, std::string_view column) {
  return kuma
      .Prepare(
          "SELECT 1 FROM sqlite_master AS t, pragma_table_info(t.name) AS c "
          "WHERE t.type = 'table' AND t.name = ? AND c.name = ?")
      .With(table, column)
      .Step();
}

// The texts in the second column, by the monitor in the first.
using ByMonitor = std::map<int64_t, std::vector<std::string>>;
ByMonitor ReadByMonitor(Sqlite& kuma, std::string_view table, const char* sql) {
  ByMonitor texts;
  if (!HasColumn(kuma, table, "monitor_id")) return texts;
  for (Statement row = kuma.Prepare(sql); row.Step();) {
    texts[row.Integer(0)].push_back(Replace(Trim(OneLine(row.Text(1))), " ", "-"));
  }
  return texts;
}

struct KumaMonitor {
  int64_t id;
  std::string name, type, token, description;
  Duration interval, retry_interval;
  int64_t retries;
  bool active, upside_down, resends;
};

std::vector<KumaMonitor> ReadMonitors(Sqlite& kuma) {
  std::string sql = "SELECT id";
  // SQLite lets any column hold any type.
  const auto select = [&](const char* type, std::initializer_list<const char*> columns) {
    for (const char* column : columns) {
      sql += fmt::format(", CAST({} AS {})", HasColumn(kuma, "monitor", column) ? column : "NULL",
                         type);
    }
  };
  select("TEXT", {"name", "type", "push_token", "description"});
  select("INTEGER",
         {"interval", "retry_interval", "maxretries", "active", "upside_down", "resend_interval"});
  // If two monitors share a token, Kuma gives a push to the first that is active.
  sql += " FROM monitor ORDER BY active DESC, id";
  std::vector<KumaMonitor> monitors;
  for (Statement row = kuma.Prepare(sql); row.Step();) {
    // The bounds are far beyond Kuma's own, and keep the products from overflowing.
    const auto seconds = [&](int at) {
      return std::clamp<int64_t>(row.Integer(at), 0, INT32_MAX) * 1s;
    };
    monitors.push_back({.id = row.Integer(0),
                        .name = OneLine(row.Text(1)),
                        .type = OneLine(row.Text(2)),
                        .token = std::string(Trim(row.Text(3))),
                        .description = std::string(row.Text(4)),
                        .interval = seconds(5),
                        .retry_interval = seconds(row.Integer(6) > 0 ? 6 : 5),
                        .retries = std::clamp<int64_t>(row.Integer(7), 0, 1'000'000),
                        .active = row.Integer(8) != 0,
                        .upside_down = row.Integer(9) != 0,
                        .resends = row.Integer(10) > 0});
  }
  return monitors;
}

std::optional<std::string> WhyNotImport(const KumaMonitor& monitor) {
  if (monitor.type != "push") return fmt::format("its type is {}, not push", monitor.type);
  if (monitor.upside_down) return "it is upside down, and here a push cannot mean failure";
  if (OneLine(monitor.token).empty()) return "it has no push token";
  if (OneLine(monitor.token) != monitor.token) return "its push token is not plain text";
  return std::nullopt;
}

FoundJob JobOfMonitor(const KumaMonitor& monitor) {
  FoundJob job;
  job.id = monitor.name;
  job.key = monitor.token;
  job.details.Set("name", monitor.name);
  job.details.Set("description", monitor.description);
  // Kuma's own timer uses up the retries, after silence and after a `down` push alike. Counting
  // failed runs instead would let a daily job fail for days.
  const Duration pending = monitor.retries * monitor.retry_interval + kKumaBuffer;
  job.rules.Set("interval", monitor.interval);
  job.rules.Set("grace", pending);
  if (monitor.retries > 0) job.rules.Set("retry_window", pending);
  if (!monitor.active) job.Mute("it is paused");
  if (monitor.resends)
    job.notes.emplace_back("resending is not carried over: give a step a 'repeat'");
  return job;
}

void ReadKumaTables(Sqlite& kuma, Findings& found) {
  ByMonitor tags =
      ReadByMonitor(kuma, "monitor_tag",
                    "SELECT monitor_id, name || coalesce(':' || nullif(value, ''), '') "
                    "FROM monitor_tag JOIN tag ON tag.id = tag_id ORDER BY monitor_tag.id");
  const ByMonitor windows =
      ReadByMonitor(kuma, "monitor_maintenance",
                    "SELECT monitor_id, '' FROM monitor_maintenance "
                    "JOIN maintenance ON maintenance.id = maintenance_id WHERE active");
  for (const KumaMonitor& monitor : ReadMonitors(kuma)) {
    // A monitor may be named after its URL, password and all.
    const bool named = !monitor.name.empty() && monitor.name.find("://") == std::string::npos;
    const std::string origin =
        fmt::format("monitor {}{}", monitor.id, named ? ", " + Shorten(monitor.name, 60) : "");
    if (const std::optional<std::string> why = WhyNotImport(monitor)) {
      found.LeaveOut(origin, *why);
      continue;
    }
    FoundJob& job = found.jobs.emplace_back(JobOfMonitor(monitor));
    job.origin = origin;
    job.details.Set("tags", Join(tags[monitor.id], " "));
    if (windows.contains(monitor.id)) {
      job.notes.emplace_back("its maintenance is not carried over: add it under 'maintenance'");
    }
  }
}

}  // namespace

absl::Status ReadUptimeKuma(const std::string& source, Findings& found) {
  const auto refuse = [&](std::string_view why) {
    return absl::InvalidArgumentError(fmt::format("{}: {}", NameOfSource(source), why));
  };
  if (source == "-") return refuse("give the path of kuma.db, whose latest changes lie beside it");
  std::error_code error;
  const std::string path =
      std::filesystem::canonical(IsDirectory(source) ? source + "/kuma.db" : source, error);
  if (error) return refuse(error.message());
  std::string header(20, '\0');
  std::ifstream file(path);
  if (!file) return SystemError(source);
  file.read(header.data(), std::ssize(header));
  file.close();  // Closing it later would drop SQLite's locks.
  if (!header.starts_with("SQLite format 3")) return refuse("not an SQLite file: expected kuma.db");
  try {
    Sqlite kuma = OpenUntouched(path, /*wal_mode=*/header[19] == 2);
    kuma.Begin(Sqlite::Mode::kReadOnly);  // One snapshot for all tables.
    if (!HasColumn(kuma, "monitor", "type")) return refuse("not Uptime Kuma's: it has no monitors");
    ReadKumaTables(kuma, found);
  } catch (const StoreError& failure) {
    return refuse(OneLine(failure.what()));
  }
  found.Note(source, "notifications, status pages and history are not carried over: add receivers");
  return absl::OkStatus();
}

}  // namespace heartwatch
