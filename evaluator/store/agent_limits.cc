#include "evaluator/store/agent_limits.h"

#include <absl/hash/hash.h>
#include <fmt/core.h>

namespace heartwatch {
namespace {

struct RowLimit {
  std::string_view table;
  std::string_view order;
  std::string_view expendable;
  int64_t most;
};

constexpr std::array<RowLimit, 4> kRowLimits{{
    {"audit_log", "id", "true", AgentLimits::kMostAuditEntries},
    {"events", "id", "true", AgentLimits::kMostEvents},
    {"notifications", "id", "finished_at IS NOT NULL", AgentLimits::kMostNotifications},
    {"tallies", "earliest", "true", AgentLimits::kMostTallies},
}};

}  // namespace

void AgentLimits::NoteRow(std::string_view agent) {
  if (++counters_[absl::HashOf(agent) % counters_.size()] == 0) due_.emplace(agent);
}

void AgentLimits::Enforce(Database& database) {
  if (due_.empty()) return;
  for (const auto& [table, order, expendable, most] : kRowLimits) {
    Statement cut = database.Prepare(
        fmt::format("DELETE FROM {0} WHERE agent = ?1 AND {2} AND {1} < "
                    "(SELECT {1} FROM {0} WHERE agent = ?1 ORDER BY {1} DESC LIMIT 1 OFFSET ?2)",
                    table, order, expendable));
    for (const std::string& agent : due_) cut.Run(agent, most - 1);
  }
  due_.clear();
}

}  // namespace heartwatch
