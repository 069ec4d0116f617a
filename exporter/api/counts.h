#pragma once

#include "evaluator/base/json.h"
#include "evaluator/base/names.h"

namespace heartwatch {

// How many there are of each value of an enum.
template <class Enum>
class Counts {
 public:
  void Count(Enum value) { ++counts_[static_cast<size_t>(value)]; }
  [[nodiscard]] int64_t Of(Enum value) const { return counts_[static_cast<size_t>(value)]; }
  [[nodiscard]] Json ToJson() const {
    Json json;
    for (size_t i = 0; i < counts_.size(); ++i) json[std::string(kNames<Enum>[i])] = counts_[i];
    return json;
  }

 private:
  std::array<int64_t, kNames<Enum>.size()> counts_{};
};

}  // namespace heartwatch
