#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "evaluator/base/files.h"

namespace heartwatch {

std::string StorePath(const std::string& data_dir);
absl::Status WriteSigningKey(const std::string& data_dir, const std::string& key);

// A data directory that this process alone is serving.
struct DataDir {
  Descriptor lock;
  std::string signing_key;  // For acknowledgement links.

  // Creates what is missing. If another process holds the directory, the error names it.
  static absl::StatusOr<DataDir> Claim(const std::string& path);
};

}  // namespace heartwatch
