#include "evaluator/config/config_key.h"

namespace heartwatch {

std::vector<std::string> KeyNames(std::span<const ConfigKey> keys) {
  std::vector<std::string> names;
  for (const ConfigKey& key : keys) {
    names.emplace_back(key.name);
    if (key.has_file_form) names.push_back(std::string(key.name) + "_file");
  }
  return names;
}

}  // namespace heartwatch
