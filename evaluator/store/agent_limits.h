#pragma once

#include <set>
#include <vector>

#include "evaluator/store/database.h"

namespace heartwatch {

// Bounds the rows of history that one agent has, by deleting its oldest.
class AgentLimits {
 public:
  static constexpr int64_t kMostEvents = 20'000;
  static constexpr int64_t kMostNotifications = 20'000;
  static constexpr int64_t kMostAuditEntries = 100'000;
  static constexpr int64_t kMostTallies = 10'000;

  void NoteRow(std::string_view agent);

  // For the agents that are due a look, which each is after about 256 rows.
  void Enforce(Database& database);

 private:
  // Agents share these by their hash, so a fleet of any size costs the same. Whoever writes the
  // most to one is the likeliest to make it wrap.
  std::vector<uint8_t> counters_ = std::vector<uint8_t>(1 << 16);
  std::set<std::string> due_;
};

}  // namespace heartwatch
