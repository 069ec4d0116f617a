#include "exporter/cli/setting_flags.h"

namespace heartwatch {

Json SettingsOf(const SettingFlags& flags) {
  Json settings = Json::object();
  for (const auto& [key, values] : flags.named) {
    if (!values.empty())
      settings[key] = values.size() == 1 ? SettingValue(values[0]) : Json(values);
  }
  for (const std::string& pair : flags.pairs) {
    const size_t equals = std::min(pair.find('='), pair.size());
    settings[pair.substr(0, equals)] = SettingValue(pair.substr(std::min(equals + 1, pair.size())));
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
