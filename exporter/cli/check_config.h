#pragma once

#include "evaluator/load/load.h"

namespace heartwatch {

struct CheckedFile {
  std::string yaml;  // The file is read only once, as it may be a pipe.
  ConfigPtr config;
};

// Loads the file, and says on standard error what in it is legal and probably a mistake.
absl::StatusOr<CheckedFile> LoadAndWarn(const ConfigSource& source);

}  // namespace heartwatch
