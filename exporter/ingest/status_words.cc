#include "exporter/ingest/status_words.h"

#include <array>

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

constexpr auto kStatusWords = std::to_array<std::pair<const char*, StatusWord>>({
    {"healthy", StatusWord::kWell},
    {"ok", StatusWord::kWell},
    {"up", StatusWord::kWell},
    {"complete", StatusWord::kComplete},
    {"success", StatusWord::kComplete},
    {"run", StatusWord::kStart},
    {"start", StatusWord::kStart},
    {"in_progress", StatusWord::kStart},
    {"fail", StatusWord::kFail},
    {"failed", StatusWord::kFail},
    {"failure", StatusWord::kFail},
    {"error", StatusWord::kFail},
    {"down", StatusWord::kFail},
});

}  // namespace

std::optional<StatusWord> ParseStatusWord(std::string_view text) {
  text = Trim(text);
  for (const auto& [word, meaning] : kStatusWords) {
    if (SameWord(text, word)) return meaning;
  }
  return std::nullopt;
}

std::string StatusWords() { return Join(KeysOf(kStatusWords), ", "); }

}  // namespace heartwatch
