#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// The words in which the clients of other monitors say how things went. Every route reads them
// from this one table.

namespace heartwatch {

enum class StatusWord : uint8_t {
  kWell,      // Could be said of a service or of a run.
  kComplete,  // Could only be said of a run.
  kStart,
  kFail,
};

// In any letter case.
std::optional<StatusWord> ParseStatusWord(std::string_view text);

// All of the words, with commas between.
std::string StatusWords();

}  // namespace heartwatch
