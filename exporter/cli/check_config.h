#pragma once

#include "evaluator/load/load.h"

namespace heartwatch {

// Loads the file, and says on standard error what in it is legal and probably a mistake.
absl::StatusOr<ConfigPtr> LoadAndWarn(const ConfigSource& source);

}  // namespace heartwatch
