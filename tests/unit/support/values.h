#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>

#include "evaluator/base/status.h"
#include "evaluator/base/time.h"

namespace heartwatch {

// 2027-01-05T00:00:00Z, a Tuesday.
inline constexpr Time kMidnight{1799107200s};

// An error fails the test that met it.
inline void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(Cause(status));
}

template <class Value>
Value Must(absl::StatusOr<Value> result) {
  Must(result.status());
  return *std::move(result);
}

inline Time At(std::string_view text) { return ParseTimestamp(text).value().time; }

inline bool Mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline std::string Repeated(std::string_view piece, size_t times) {
  std::string text;
  for (size_t i = 0; i < times; ++i) text += piece;
  return text;
}

// From `least` to `most`, and the same for a seed with every standard library.
inline int Roll(std::mt19937& random, int least, int most) {
  return least + static_cast<int>(random() % static_cast<unsigned>(most - least + 1));
}

// A directory that is removed with all that it holds.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] std::string Path(std::string_view name) const { return directory_ / name; }

  // Returns the path.
  std::string Write(std::string_view name, std::string_view content);

 private:
  std::filesystem::path directory_;
};

}  // namespace heartwatch
