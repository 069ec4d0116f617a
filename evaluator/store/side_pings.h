#pragma once

#include "evaluator/fleet/logbook.h"
#include "evaluator/store/database.h"

namespace heartwatch {

// Writes the pings that neither start nor end a run, and keeps each agent's latest.
class SidePings {
 public:
  static constexpr int64_t kKept = 25;

  explicit SidePings(Database& database);

  void Write(const LogbookRow& row);
  void Erase(const std::string& agent) { drop_.Run(agent, INT64_MAX); }

 private:
  Statement put_;
  Statement drop_;
};

// Those numbered up to `last`, newest first. Any thread may call this.
absl::StatusOr<std::vector<SidePing>> ReadSidePings(const std::string& address,
                                                    const std::string& agent, int64_t last);

}  // namespace heartwatch
