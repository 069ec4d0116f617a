#pragma once

#include <absl/status/statusor.h>

#include <filesystem>

#include "exporter/import/import.h"
#include "exporter/import/job.h"

// The kinds of source, one file each, and what they share.

namespace heartwatch {

// An error means that a source cannot be read, or is not of that kind.
absl::Status ReadCrontabs(const std::string& source, const ImportOptions& options, Findings& found);
absl::Status ReadTimers(const ImportOptions& options, Findings& found);
absl::Status ReadHealthchecks(const std::string& source, Findings& found);
absl::Status ReadUptimeKuma(const std::string& source, Findings& found);

// More jobs would not fit in one configuration file, so they are refused early.
inline constexpr size_t kMostJobs = 50'000;
absl::Status TooManyJobs();

// A file, or standard input for "-", as UTF-8 whose lines end in LF.
absl::StatusOr<std::string> ReadSourceText(const std::string& source, size_t limit = 4 << 20);
std::string NameOfSource(const std::string& source);

// Sorted.
absl::StatusOr<std::vector<std::filesystem::path>> ListDirectory(const std::filesystem::path& path);
bool IsDirectory(const std::filesystem::path& path);

// The grace of a slot whose scheduler adds no delay.
inline constexpr Duration kUsualGrace = 1h;

// Gives the jobs their ids, and writes those that load.
absl::StatusOr<Imported> WriteConfiguration(Findings found, const std::string& prefix);

}  // namespace heartwatch
