#pragma once

#include <absl/container/btree_set.h>

#include <array>
#include <string_view>
#include <tuple>
#include <vector>

#include "evaluator/base/sharded_map.h"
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

  enum class By : uint8_t { kName, kSlug };
  static constexpr size_t kMostNamesakes = 1000;

  // Those that have this name or slug, unless a tenant other than `tenant` gave it to them. The
  // list stops short at kMostNamesakes of the operator's, and as many of the tenant's.
  [[nodiscard]] std::vector<std::string_view> IdsCalled(By by, std::string_view text,
                                                        std::string_view tenant) const;

  // By anybody, in either way.
  [[nodiscard]] bool IsAnyCalled(std::string_view text) const;

 private:
  // The text, what it is, the tenant that declared the agent, and its id.
  using Name = std::tuple<std::string_view, By, std::string_view, std::string_view>;
  static std::array<Name, 2> NamesOfAgent(const Agent& agent);

  ShardedMap<std::string, const Agent*> by_key_;  // By its SHA-256, as the configuration's are.
  absl::btree_set<Name> names_;
};

}  // namespace heartwatch
