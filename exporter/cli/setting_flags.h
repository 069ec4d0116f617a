#pragma once

#include "evaluator/config/json_values.h"
#include "exporter/cli/subcommands.h"

namespace heartwatch {

// The settings that the flags give. It never fails, so that a job runs whatever they are: the
// server says what is wrong.
Json SettingsOf(const SettingFlags& flags);

// A heartbeat's `declare`, or nothing. A schedule that names no zone is in this machine's.
std::string OwnDeclaration(const SettingFlags& flags);

bool HasScheduleWithoutZone(const Json& settings);

}  // namespace heartwatch
