#pragma once

#include "evaluator/config/config_key.h"

namespace heartwatch {

// In the order in which the manual lists them.
std::vector<ConfigKey> KeysIn(KeyTable table);

const std::vector<std::string>& KeyNames(KeyTable table);

}  // namespace heartwatch
