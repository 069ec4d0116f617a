#pragma once

#include <map>
#include <string>
#include <vector>

#include "evaluator/config/config.h"
#include "evaluator/config/node.h"

namespace heartwatch {

inline constexpr size_t kMaxAncestors = 100;
inline constexpr std::string_view kTooManyAncestors =
    "an agent may depend on at most 100 others, directly or through others";

// The ids of a `depends_on`.
std::vector<std::string> ReadParents(const Node& node);

// Gathers every `depends_on` of a file, and then works out the whole graph.
class Dependencies {
 public:
  // `id` is that of an entry which declares one agent.
  void Note(const Fields& entry, const std::string& id = "");

  // Once all entries are read: refuses a cycle, or too many ancestors.
  void Trace(const Config& config) const;

 private:
  std::map<std::string, Node> parents_;  // Where each is first named.
  std::vector<Node> lists_;
};

}  // namespace heartwatch
