#pragma once

#include <map>
#include <memory>
#include <string>

#include "evaluator/base/names.h"

namespace heartwatch {

// Where a setting comes from. The last three declare a single agent, and among them a later source
// hides an earlier one.
enum class Source : uint8_t {
  kBuiltIn,
  kDefaults,
  kEnvironment,
  kTenant,
  kMatch,
  kSelf,
  kApi,
  kFile
};
constexpr auto NamesOf(Source) {
  return Names("built-in", "defaults", "environment", "tenant", "match", "self", "api", "file");
}

// What the API, or the agent itself, has said of an agent. It is kept as it was written, and read
// again with each configuration.
struct Declaration {
  Source source = Source::kApi;
  std::string settings = "{}";  // A JSON object, with the file's spelling of its keys, sorted.
  std::string key{};
  std::string tenant{};  // The tenant whose admin made it. This limits where it may route.
  std::map<std::string, std::string> notes{};  // Kept for the client that made it, and never read.
  std::string made_for{};  // If the operator made it: the tenant whose admins were shown its key.

  bool operator==(const Declaration&) const = default;
};

using DeclarationPtr = std::shared_ptr<const Declaration>;

}  // namespace heartwatch
