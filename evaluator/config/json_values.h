#pragma once

#include "evaluator/base/json.h"
#include "evaluator/config/node.h"

// Settings on their way to the API, from where they were written as YAML.

namespace heartwatch {

// Every single value becomes text, which is how settings are read anyway.
Json JsonOf(const Node& node);

// Of a flag or an annotation: a list or a mapping as in the file, or else text.
Json SettingValue(const std::string& text);

}  // namespace heartwatch
