#pragma once

#include <vector>

#include "evaluator/base/json_text.h"
#include "evaluator/base/text.h"
#include "evaluator/base/time.h"

// JSON readers to go with TextOf. A value that is absent, or of another type, reads as empty.

namespace heartwatch::kubernetes {

inline std::optional<int64_t> NumberAt(simdjson::dom::element json, std::string_view pointer) {
  return ParseInteger(TextOf(json, pointer));
}

inline std::optional<Time> TimeAt(simdjson::dom::element json, std::string_view pointer) {
  const std::optional<Timestamp> read = ParseTimestamp(TextOf(json, pointer));
  return read ? std::optional(read->time) : std::nullopt;
}

inline std::vector<simdjson::dom::element> ItemsAt(simdjson::dom::element json,
                                                   std::string_view pointer) {
  std::vector<simdjson::dom::element> items;
  simdjson::dom::array list;
  if (json.at_pointer(pointer).get(list) != simdjson::SUCCESS) return items;
  for (const simdjson::dom::element item : list) items.push_back(item);
  return items;
}

}  // namespace heartwatch::kubernetes
