#include "evaluator/core/changes.h"

#include <absl/container/flat_hash_set.h>

namespace heartwatch {
namespace {

// The last row for each key, in their order. The parts are emptied on the way.
template <class Row, class Key>
std::vector<Row> LatestRows(std::vector<Changes>& parts, std::vector<Row> Changes::*rows,
                            Key Row::*key) {
  size_t most = 0;
  for (const Changes& part : parts) most += (part.*rows).size();
  std::vector<Row> latest;
  latest.reserve(most);
  absl::flat_hash_set<Key> seen;
  std::for_each(parts.rbegin(), parts.rend(), [&](Changes& part) {
    std::vector<Row> own = std::exchange(part.*rows, {});
    std::for_each(own.rbegin(), own.rend(), [&](Row& row) {
      if (seen.insert(row.*key).second) latest.push_back(std::move(row));
    });
  });
  std::ranges::reverse(latest);
  return latest;
}

}  // namespace

Changes JoinParts(std::vector<Changes> parts) {
  Changes& last = parts.back();
  if (parts.size() > 1) {
    last.agents = LatestRows(parts, &Changes::agents, &AgentRow::slot);
    last.incidents = LatestRows(parts, &Changes::incidents, &IncidentRow::id);
    last.notifications = LatestRows(parts, &Changes::notifications, &NotificationRow::id);
  }
  return std::move(last);
}

}  // namespace heartwatch
