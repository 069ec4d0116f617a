#pragma once

#include "evaluator/load/load.h"

namespace heartwatch {

// What is legal in the files and probably a mistake, each with its file and line. `config` is what
// ParseConfig made of `yaml` and `source`.
absl::StatusOr<std::vector<std::string>> WarningsAbout(std::string_view yaml,
                                                       const ConfigSource& source,
                                                       const Config& config);

}  // namespace heartwatch
