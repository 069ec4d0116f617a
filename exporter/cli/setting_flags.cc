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

bool HasScheduleWithoutZone(const Json& settings) {
  const auto has = [&](std::string_view name) {
    return std::ranges::any_of(settings.get_ref<const Json::object_t&>(),
                               [&](const auto& setting) { return SameWord(setting.first, name); });
  };
  return (has("cron") || has("on_calendar")) && !has("timezone");
}

std::string OwnDeclaration(const SettingFlags& flags) {
  Json settings = SettingsOf(flags);
  // UTC too: the server's default may be another zone, which this machine's cron does not follow.
  const std::optional<std::string> zone = MachineZone();
  if (zone && HasScheduleWithoutZone(settings)) settings["timezone"] = *zone;
  return settings.empty() ? "" : Dump(settings);
}

}  // namespace heartwatch
