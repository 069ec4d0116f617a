#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string>

#include "evaluator/config/config.h"
#include "evaluator/config/document.h"

namespace heartwatch {

using ConfigPtr = std::shared_ptr<const Config>;

// Everything that a configuration comes from. Any of the strings may be empty.
struct ConfigSource {
  std::string file;
  Environment environment;
  std::string listen;  // These two override the file.
  std::string data_dir;
};

Environment ProcessEnvironment();

// An error gives file, line and cause.
absl::StatusOr<ConfigPtr> LoadConfig(const ConfigSource& source);

// The same, with `yaml` as the content of the file.
absl::StatusOr<ConfigPtr> ParseConfig(std::string_view yaml, const ConfigSource& source = {});

// What a reload would make of a draft, under the environment that `running` was loaded in. It reads
// no file and no variable, and its receivers cannot send.
absl::StatusOr<ConfigPtr> ParseDraft(std::string_view yaml, const Config& running);

}  // namespace heartwatch
