#include "exporter/cli/setting_flags.h"

namespace heartwatch {
namespace {

// A list or a mapping as in the file, or else text.
Json FlagValue(const std::string& text) {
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

}  // namespace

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

Json SettingsOf(const SettingFlags& flags) {
  Json settings = Json::object();
  for (const auto& [key, values] : flags.named) {
    if (!values.empty()) settings[key] = values.size() == 1 ? FlagValue(values[0]) : Json(values);
  }
  for (const std::string& pair : flags.pairs) {
    const size_t equals = std::min(pair.find('='), pair.size());
    settings[pair.substr(0, equals)] = FlagValue(pair.substr(std::min(equals + 1, pair.size())));
  }
  return settings;
}

std::string OwnDeclaration(const SettingFlags& flags) {
  Json settings = SettingsOf(flags);
  const std::string zone = MachineZone().value_or("UTC");
  // A container says UTC whatever its scheduler follows, so that is left to the server.
  if ((settings.contains("cron") || settings.contains("on_calendar")) &&
      !settings.contains("timezone") && zone != "UTC") {
    settings["timezone"] = zone;
  }
  return settings.empty() ? "" : Dump(settings);
}

}  // namespace heartwatch
