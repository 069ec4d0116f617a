#pragma once

#include <any>
#include <functional>
#include <span>

#include "evaluator/config/config.h"
#include "evaluator/config/read_paging.h"

namespace heartwatch {

// One setting that an agent can have.
struct AgentKey {
  std::string_view name;
  std::function<std::any(const Node&, const Paging&)> read;
  std::function<void(const std::any& value, Settings&)> apply;
  std::function<std::string(const Settings&)> show;  // Its value in force.
  Source needs = Source::kApi;                       // The least of a declaration that may set it.
};

// In the order that they apply within a layer.
std::span<const AgentKey> AgentKeys();
std::vector<std::string> AgentKeyNames(std::vector<std::string> more = {});

// In any letter case. None if there is no such setting.
const AgentKey* FindAgentKey(std::string_view name);

Assignment ReadAssignment(const AgentKey& key, const Node& node, const Paging& paging);
Layer ReadLayer(const Fields& fields, Source source, std::string origin, const Paging& paging);

}  // namespace heartwatch
