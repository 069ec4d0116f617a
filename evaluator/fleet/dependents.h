#pragma once

#include <map>
#include <string>
#include <vector>

#include "evaluator/base/sharded_map.h"
#include "evaluator/config/audience.h"

namespace heartwatch {

// Counts the agents that are behind each id, directly or through others.
class Dependents {
 public:
  void Add(const Settings& agent) { Count(agent, 1); }
  void Remove(const Settings& agent) { Count(agent, -1); }

  // Of those that `reader` may see.
  [[nodiscard]] int64_t Behind(const std::string& id, Reader reader) const;

  // Whether any `depends_on` has it, even in a cycle.
  [[nodiscard]] bool IsParent(const std::string& id) const { return by_id_.Find(id) != nullptr; }

  // How many ancestors each agent behind it can still gain.
  [[nodiscard]] size_t RoomBehind(const std::string& id) const;

 private:
  struct Entry {
    int64_t children = 0;
    // By their number of ancestors, and their tenants.
    std::map<std::pair<size_t, std::vector<std::string>>, int64_t> groups;
  };

  void Count(const Settings& agent, int64_t change);

  ShardedMap<std::string, Entry> by_id_;
};

}  // namespace heartwatch
