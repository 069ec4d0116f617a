#include "exporter/import/import.h"

#include "evaluator/base/status.h"
#include "evaluator/policy/heartbeat.h"
#include "exporter/import/kinds.h"

namespace heartwatch {
namespace {

constexpr size_t kLongestPrefix = 64;

absl::Status CheckOptions(ImportKind kind, const ImportOptions& options) {
  const auto refuse = [](const char* why) { return absl::InvalidArgumentError(why); };
  if (kind != ImportKind::kCrontab && (options.system || options.ignore_cron_tz)) {
    return refuse("--system and --ignore-cron-tz are only for a crontab");
  }
  if (options.prefix.size() > kLongestPrefix) return refuse("--prefix: at most 64 bytes");
  if (options.prefix.find('*') != std::string::npos) return refuse("--prefix: an id has no '*'");
  const absl::Status id = ParseAgentId(options.prefix + "x").status();
  return id.ok() ? id : Explained("--prefix", id);
}

absl::Status ChooseZone(ImportKind kind, ImportOptions& options, Findings& found) {
  if (kind != ImportKind::kCrontab && kind != ImportKind::kSystemd) {
    if (options.timezone.empty()) return absl::OkStatus();
    return absl::InvalidArgumentError("--timezone is only for a crontab or systemd");
  }
  if (options.timezone.empty()) {
    const std::optional<std::string> zone = MachineZone();
    if (!zone)
      return absl::InvalidArgumentError("this machine's time zone has no name: give --timezone");
    options.timezone = *zone;
    found.Note("time zone", "taken to be this machine's, " + *zone +
                                ". If the jobs run elsewhere, give --timezone");
  }
  const absl::Status known = LoadZone(options.timezone).status();
  return known.ok() ? known : Explained("--timezone", known);
}

absl::Status ReadSources(ImportKind kind, const ImportOptions& options, Findings& found) {
  if (kind == ImportKind::kSystemd) return ReadTimers(options, found);
  absl::Status status;
  for (const std::string& source : options.sources) {
    if (kind == ImportKind::kCrontab) status = ReadCrontabs(source, options, found);
    if (kind == ImportKind::kHealthchecks) status = ReadHealthchecks(source, found);
    if (kind == ImportKind::kUptimeKuma) status = ReadUptimeKuma(source, found);
    if (!status.ok()) break;
  }
  return status;
}

}  // namespace

absl::StatusOr<Imported> Import(ImportKind kind, ImportOptions options) {
  Findings found;
  absl::Status status = CheckOptions(kind, options);
  status.Update(ChooseZone(kind, options, found));
  if (status.ok()) status = ReadSources(kind, options, found);
  if (!status.ok()) return status;
  return WriteConfiguration(std::move(found), Composed(options.prefix));
}

}  // namespace heartwatch
