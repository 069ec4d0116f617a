#pragma once

#include <deque>
#include <map>
#include <string>

#include "evaluator/config/node.h"

namespace heartwatch {

inline constexpr size_t kMaxFileBytes = 8 << 20;

// The top level of a configuration: the main file, and those that its `include` names.
class ConfigFiles {
 public:
  explicit ConfigFiles(Document& main);

  // Its lists and mappings run through all the files, the main one first.
  [[nodiscard]] const Fields& top() const { return top_; }

  // For each included file, whether it is empty.
  [[nodiscard]] const std::map<std::string, bool>& included() const { return included_; }

 private:
  void Include(const Node& pattern, const std::string& path);

  Document& main_;
  Fields top_;
  std::deque<Document> documents_;
  std::map<std::string, bool> included_;
  size_t bytes_ = 0;
};

}  // namespace heartwatch
