#pragma once

#include <map>

#include "evaluator/config/config.h"
#include "evaluator/store/database.h"

namespace heartwatch {

// Bounds the bytes of history that each tenant has.
//
// Each kind of history has a fixed part of the limit. A sweep reads each kind from its newest row
// to its oldest, adds up every tenant's, and deletes those that come after its part is used up.
// One begins with each configuration, and whenever a tenant has added a 64th of the limit.
class TenantLimits {
 public:
  // `disk` is the size of the disk that the store is on, if that is known.
  void Configure(const std::shared_ptr<const Config>& config, std::optional<int64_t> disk);

  void NoteRow(const std::string& agent, size_t text_bytes);

  [[nodiscard]] bool IsSweepDue() const { return due_ || sweep_; }

  // Reads the next `most` rows, and more if many were added since, so that no writer outruns it.
  // Returns the shares whose history it has cut.
  std::set<std::string> Sweep(Database& database, int64_t most);

  // For when the transaction of a Sweep has failed.
  void StartOver();

 private:
  struct Position {
    size_t kind = 0;
    int64_t rank = INT64_MAX;
    std::string agent = "\xff";  // No id has this byte.
    StringMap<int64_t> bytes{};  // So far, by share.
  };

  int64_t SweepKind(Database& database, Position& at, int64_t most,
                    std::set<std::string>& cut) const;

  std::shared_ptr<const Config> config_;
  int64_t limit_ = 0;
  StringMap<int64_t> added_bytes_;  // By share, since the last sweep began.
  int64_t added_rows_ = 0;          // Since the last slice.
  bool due_ = false;
  std::optional<Position> sweep_;
};

// By share, the time from which its events and tallies are whole, if a sweep has cut them.
std::map<std::string, Time> ReadTenantCuts(Database& database);

}  // namespace heartwatch
