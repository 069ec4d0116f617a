#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <map>
#include <set>

#include "exporter/import/unit.h"

namespace heartwatch {

// The units that a source leads to: a directory, one timer's file, or what `systemctl cat` prints.
class UnitFiles {
 public:
  static absl::StatusOr<UnitFiles> Open(const std::string& source);

  [[nodiscard]] const std::set<std::string>& timers() const { return timers_; }

  // False if the source does not show which timers are enabled.
  [[nodiscard]] bool IsDisabled(const std::string& timer) const {
    return !enabled_.empty() && !enabled_.contains(timer);
  }

  // Loads a unit with its drop-ins. NotFound if it has no file, is masked, or is only an alias.
  [[nodiscard]] absl::StatusOr<SystemdUnit> Load(const std::string& name) const;

 private:
  void ReadPrinted(const std::string& text, std::string name);
  absl::Status Search(const std::filesystem::path& directory, bool take_timers);
  [[nodiscard]] std::optional<std::filesystem::path> FileOf(const std::string& name) const;
  [[nodiscard]] absl::StatusOr<std::vector<std::filesystem::path>> DropInsOf(
      const std::string& name) const;

  std::set<std::string> timers_;
  std::map<std::string, SystemdUnit> printed_;
  std::vector<std::filesystem::path> directories_;        // The first one wins.
  std::map<std::string, std::filesystem::path> enabled_;  // With the link that enables each.
};

}  // namespace heartwatch
