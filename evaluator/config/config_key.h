#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "evaluator/base/names.h"
#include "evaluator/base/time.h"

// What a key of the configuration is. Readers take their keys' names from these, and the manual's
// reference and the JSON Schema are generated from them.

namespace heartwatch {

// The mappings with fixed keys, apart from the receivers'. The first two make up the top level.
enum class KeyTable : uint8_t {
  kService,  // Only the main file may have these.
  kTeam,
  kSettings,
  kAgent,
  kValueBounds,
  kFailureRate,
  kRunLimit,
  kStep,
  kHours,
  kMaintenance,
  kCalendar,
  kRotation,
  kToken,
  kTenant,
  kSignIn,
  kGrant,
  kSelf,
};
constexpr auto NamesOf(KeyTable) {
  return Names("service", "team", "settings", "agent", "value-bounds", "failure-rate", "run-limit",
               "step", "hours", "maintenance", "calendar", "rotation", "token", "tenant", "sign-in",
               "grant", "self");
}

// What a key takes. It describes the key's reader, and test_config_schema.py holds the two
// together.
struct ValueType {
  std::string_view form = "word";    // One of those below, or the name of a KeyTable.
  std::vector<std::string> words{};  // Fixed words that it takes besides.
  std::optional<int64_t> least{}, most{};
  std::string_view plural{};  // Empty for a single value.

  ValueType Or(std::vector<std::string> more) && {
    words = std::move(more);
    return std::move(*this);
  }
  // A single value stands for a list of one.
  ValueType List() && {
    plural = "list";
    return std::move(*this);
  }
  // A mapping whose keys the user chooses.
  ValueType ByName() && {
    plural = "by-name";
    return std::move(*this);
  }
};

namespace takes {

inline ValueType Text() { return {"text"}; }
inline ValueType Path() { return {"path"}; }
inline ValueType Url() { return {"url"}; }
inline ValueType Length() { return {"duration"}; }
inline ValueType Bool() { return {"boolean"}; }
inline ValueType Number() { return {"number"}; }
inline ValueType Integer(int64_t least, std::optional<int64_t> most = {}) {
  return {"integer", {}, least, most};
}
inline ValueType OneOf(std::vector<std::string> words) { return {"word", std::move(words)}; }
inline ValueType Keys(KeyTable table) { return {Name(table)}; }
inline ValueType CommandLine() { return {"arguments"}; }  // A list, even of one.
inline ValueType Steps() { return {"escalation"}; }       // Or the name of some.
inline ValueType Member() { return {"member"}; }          // Of a rotation.
inline ValueType ReceiverKeys() { return {"receiver"}; }
inline ValueType Anything() { return {"anything"}; }

}  // namespace takes

struct ConfigKey {
  std::string_view name;
  ValueType type;
  std::string_view help;   // Full sentences, with backticks around names.
  std::string fallback{};  // Its default: a value in backticks, or else words.
  bool required = false;
  bool has_file_form = false;  // `NAME_file` may stand in for it.

  ConfigKey Default(std::string_view value) && {
    fallback = "`" + std::string(value) + "`";
    return std::move(*this);
  }
  ConfigKey Default(Duration value) && { return std::move(*this).Default(FormatDuration(value)); }
  ConfigKey Default(int64_t value) && { return std::move(*this).Default(std::to_string(value)); }

  // For a default that is no fixed value.
  ConfigKey Otherwise(std::string_view words) && {
    fallback = words;
    return std::move(*this);
  }
  ConfigKey Required() && {
    required = true;
    return std::move(*this);
  }
  ConfigKey OrFile() && {
    has_file_form = true;
    return std::move(*this);
  }
};

// With their `_file` forms, as Node::AsFields takes them.
std::vector<std::string> KeyNames(std::span<const ConfigKey> keys);

}  // namespace heartwatch
