#include "evaluator/config/json_values.h"

namespace heartwatch {

Json JsonOf(const Node& node) {
  if (node.IsNull()) return {};
  if (!node.IsList() && !node.IsMapping()) return node.Text();
  Json json = node.IsList() ? Json::array() : Json::object();
  if (node.IsList()) {
    for (const Node& item : node.Items()) json.push_back(JsonOf(item));
  } else {
    for (const auto& [name, value] : node.Entries()) json[name] = JsonOf(value);
  }
  return json;
}

Json SettingValue(const std::string& text) {
  if (!(text.starts_with('[') && text.ends_with(']')) &&
      !(text.starts_with('{') && text.ends_with('}'))) {
    return text;
  }
  try {
    const Environment none;
    Document document("", text, none);
    return JsonOf(Node(document, document.root(), ""));
  } catch (const ConfigError&) {
    return text;
  }
}

}  // namespace heartwatch
