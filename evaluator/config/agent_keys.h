#pragma once

#include <any>
#include <functional>
#include <span>

#include "evaluator/config/config.h"
#include "evaluator/config/config_key.h"
#include "evaluator/config/read_paging.h"
#include "evaluator/policy/learning/rhythm.h"

namespace heartwatch {

// The Kubernetes objects on which an annotation may set a key.
enum class Annotates : uint8_t { kNothing, kCronJobs, kWorkloads, kAll };
constexpr auto NamesOf(Annotates) { return Names("nothing", "cron-jobs", "workloads", "all"); }

// How a field of the status page's form holds a key's value.
enum class FormField : uint8_t { kNone, kText, kProse, kTick, kLines, kPairs };
constexpr auto NamesOf(FormField) {
  return Names("none", "text", "prose", "tick", "lines", "pairs");
}

// The value of `interval`.
struct GivenInterval {
  Timing timing = Timing::kGiven;
  Duration length = learning::kNewJobsInterval;
};

// One setting that an agent can have.
struct AgentKey {
  std::string_view name;
  std::function<std::any(const Node&, const Paging&)> read;
  std::function<void(const std::any& value, Settings&)> apply;
  std::function<std::string(const Settings&)> show;  // Its value in force.
  Source needs = Source::kApi;                       // The least of a declaration that may set it.

  // Where else it is offered. Anyone may annotate what is theirs, so no key that routes a page or
  // ties one agent to another is an annotation.
  std::string_view flag_help{};  // Empty if it has no flag of its own.
  Annotates annotates = Annotates::kNothing;
  FormField form_field = FormField::kNone;

  // As in ConfigKey. Without `otherwise`, the default is what `show` makes of plain Settings.
  ValueType type{};
  std::string_view help{};
  std::string_view otherwise{};

  [[nodiscard]] ConfigKey Described() const;

  AgentKey Takes(ValueType value, std::string_view meaning) && {
    type = std::move(value);
    help = meaning;
    return std::move(*this);
  }
  AgentKey Otherwise(std::string_view words) && {
    otherwise = words;
    return std::move(*this);
  }
  AgentKey Flag(std::string_view text) && {
    flag_help = text;
    return std::move(*this);
  }
  AgentKey Annotation(Annotates objects) && {
    annotates = objects;
    return std::move(*this);
  }
  AgentKey Field(FormField field) && {
    form_field = field;
    return std::move(*this);
  }
};

// In the order that they apply within a layer.
std::span<const AgentKey> AgentKeys();
std::vector<std::string> AgentKeyNames(std::vector<std::string> more);

// In any letter case. None if there is no such setting.
const AgentKey* FindAgentKey(std::string_view name);

Assignment ReadAssignment(const AgentKey& key, const Node& node, const Paging& paging);
Layer ReadLayer(const Fields& fields, Source source, std::string origin, const Paging& paging);

}  // namespace heartwatch
