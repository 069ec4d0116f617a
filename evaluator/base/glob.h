#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "evaluator/base/text.h"

namespace heartwatch {

// Shell-style: `*`, `?` and `[a-z]`. Any id matches itself, whatever characters it has.
bool GlobMatches(const std::string& glob, const std::string& id);

// The text that every id which matches the glob starts with.
std::string LiteralPrefix(std::string_view glob);

// The one id that a glob without wildcards stands for.
std::optional<std::string> OnlyMatch(std::string_view glob);

// Many globs, matched at once. Each is filed under its longest literal part, so a lookup tries only
// the globs that could fit.
class GlobSet {
 public:
  void Add(std::string glob, int64_t tag);
  void Remove(const std::string& glob, int64_t tag);

  // The tags of the globs that fit, ascending and distinct.
  [[nodiscard]] std::vector<int64_t> Match(const std::string& id) const;

 private:
  struct Entry {
    std::string glob;
    int64_t tag;
  };
  struct Index {
    StringMap<std::vector<Entry>> by_literal;
    std::set<size_t> lengths;
  };

  Index prefixes_;
  Index anywhere_;
};

}  // namespace heartwatch
