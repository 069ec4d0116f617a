#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "evaluator/base/names.h"

namespace heartwatch {

enum class ImportKind : uint8_t { kCrontab, kSystemd, kHealthchecks, kUptimeKuma };
constexpr auto NamesOf(ImportKind) {
  return Names("crontab", "systemd", "healthchecks", "uptime-kuma");
}

struct ImportOptions {
  std::vector<std::string> sources;  // Paths, or "-" for standard input.
  std::string prefix;                // Goes before each generated id.
  std::string timezone;              // Of the machine that runs the jobs. Empty for this one.
  bool system = false;               // The crontabs have a user field.
  bool ignore_cron_tz = false;
};

struct Imported {
  std::string yaml;  // Already checked by loading it as a configuration.
  size_t agents = 0;
  size_t unreported = 0;           // Of those, the ones whose jobs have no way to report yet.
  std::vector<std::string> notes;  // What was not carried over, one line each.
};

// Reads the sources, and changes nothing.
absl::StatusOr<Imported> Import(ImportKind kind, ImportOptions options);

}  // namespace heartwatch
