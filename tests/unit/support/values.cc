#include "tests/unit/support/values.h"

#include <fstream>

#include "evaluator/base/crypto.h"

namespace heartwatch {

Scratch::Scratch()
    : directory_(std::filesystem::temp_directory_path() / ("heartwatch-" + RandomHex(8))) {
  std::filesystem::create_directory(directory_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(directory_, ignored);
}

std::string Scratch::Write(std::string_view name, std::string_view content) {
  std::ofstream(Path(name), std::ios::binary) << content;
  return Path(name);
}

}  // namespace heartwatch
