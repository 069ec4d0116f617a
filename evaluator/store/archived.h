#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "evaluator/fleet/availability.h"

// What the store knows of agents that the core may have forgotten. Any thread may call these.

namespace heartwatch {

struct ArchivedQuery {
  TimeRange range;
  std::set<std::string> prefixes;  // An id starts with one of these,
  std::string after;               // comes after this,
  std::string through;             // and not after this, unless it is empty.
  std::function<bool(const std::string& agent)> fits;
  size_t limit = 0;
};

// In order, the ids with a watch that overlaps the range and was ended by archiving.
absl::StatusOr<std::vector<std::string>> ReadArchivedIds(const std::string& address,
                                                         const ArchivedQuery& query);

// Whether there are events, or finished notifications, of this id. Archiving leaves an event,
// which lasts as long as any run before it.
absl::StatusOr<bool> HasHistory(const std::string& address, const std::string& agent);

}  // namespace heartwatch
