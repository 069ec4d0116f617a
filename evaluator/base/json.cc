#include "evaluator/base/json.h"

namespace heartwatch {

Json ParseObject(std::string_view text) {
  Json json = Json::parse(text, nullptr, false);
  if (!json.is_object()) return Json::object();
  return json;
}

std::string TextAt(const Json& object, const char* key) {
  const auto member = object.find(key);
  if (member == object.end()) return "";
  if (member->is_string()) return member->get<std::string>();
  return member->is_number() ? Dump(*member) : "";
}

}  // namespace heartwatch
