#include "evaluator/base/json_text.h"

namespace heartwatch {

std::string TextOf(simdjson::dom::element value, std::string_view pointer) {
  if (value.at_pointer(pointer).get(value) != simdjson::SUCCESS || value.is_null()) return "";
  return value.is_string() ? std::string(std::string_view(value)) : simdjson::minify(value);
}

std::string TextIn(const std::string& json, std::string_view pointer) {
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  return parser.parse(json).get(root) == simdjson::SUCCESS ? TextOf(root, pointer) : "";
}

}  // namespace heartwatch
