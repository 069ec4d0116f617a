#pragma once

#include "evaluator/base/json.h"
#include "evaluator/config/node.h"
#include "exporter/cli/commands.h"

namespace heartwatch {

// Every single value becomes text, which is how settings are read anyway.
Json JsonOf(const Node& node);

// The settings that the flags give. It never fails, so that a job runs whatever they are: the
// server says what is wrong.
Json SettingsOf(const SettingFlags& flags);

// A heartbeat's `declare`, or nothing. A schedule that names no zone is in this machine's.
std::string OwnDeclaration(const SettingFlags& flags);

}  // namespace heartwatch
