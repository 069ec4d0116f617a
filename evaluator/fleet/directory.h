#pragma once

#include <absl/container/btree_set.h>

#include <string_view>
#include <vector>

#include "evaluator/policy/agent.h"

namespace heartwatch {

// Finds agents by what is not their id. An agent's settings and declaration must not change while
// it is in here.
class Directory {
 public:
  void Add(const Agent& agent);
  void Remove(const Agent& agent);

  // The agent whose declaration has this key.
  [[nodiscard]] const Agent* WithKey(std::string_view key) const;

  // Those that have this as their `name` or their `slug`, in order of id.
  [[nodiscard]] std::vector<std::string_view> IdsNamed(std::string_view text) const;

 private:
  StringMap<const Agent*> by_key_;  // By its SHA-256, as the configuration's are.
  absl::btree_set<std::pair<std::string_view, std::string_view>> names_;  // Each with its id.
};

}  // namespace heartwatch
