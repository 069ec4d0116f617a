#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "evaluator/base/text.h"

namespace heartwatch {

// An enum gets its public names, in order, from an overload `NamesOf(Enum)` beside it. The same
// names are used in the configuration, the API, the metrics and the store.
template <class... Words>
constexpr auto Names(Words... words) {
  return std::array<std::string_view, sizeof...(words)>{words...};
}

template <class Enum>
inline constexpr auto kNames = NamesOf(Enum{});

template <class Enum>
constexpr std::string_view Name(Enum value) {
  return kNames<Enum>[static_cast<size_t>(value)];
}

template <class Enum>
std::optional<Enum> ParseName(std::string_view text) {
  for (size_t i = 0; i < kNames<Enum>.size(); ++i) {
    if (text == kNames<Enum>[i] || SameWord(text, kNames<Enum>[i])) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

template <class Enum>
std::vector<std::string> AllNames() {
  return {kNames<Enum>.begin(), kNames<Enum>.end()};
}

template <class Enum>
std::string ExpectedNames() {
  return "expected one of " + Join(AllNames<Enum>(), ", ");
}

}  // namespace heartwatch
