#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heartwatch {

struct StringHash : std::hash<std::string_view> {
  using is_transparent = void;
};
struct StringEqual : std::equal_to<std::string_view> {
  using is_transparent = void;
};
struct StringLess : std::less<std::string_view> {
  using is_transparent = void;
};

// Looks up by any kind of string. Its order differs between runs: never let it reach a decision.
template <class Value>
using StringMap = absl::flat_hash_map<std::string, Value, StringHash, std::equal_to<>>;

template <class Range, class Value>
bool Contains(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

// Appends the items of `more` that `to` does not have.
inline void AddMissing(const std::vector<std::string>& more, std::vector<std::string>& to) {
  std::ranges::copy_if(more, std::back_inserter(to),
                       [&](auto& item) { return !Contains(to, item); });
}

// The keys of a map, or of a list of pairs.
template <class Pairs>
std::vector<std::string> KeysOf(const Pairs& pairs) {
  std::vector<std::string> keys;
  keys.reserve(pairs.size());
  for (const auto& [key, value] : pairs) keys.push_back(key);
  return keys;
}

std::string_view Trim(std::string_view text);
std::string_view WithoutByteOrderMark(std::string_view text);
std::string Lower(std::string_view text);
std::string Replace(std::string_view text, std::string_view from, std::string_view to);
std::vector<std::string_view> Split(std::string_view text, char separator);
std::vector<std::string> SplitWords(std::string_view text);  // Between spaces and tabs.
std::string Join(std::span<const std::string> parts, std::string_view separator);
bool IsDigits(std::string_view text);

// A finite number that fills the whole text.
std::optional<double> ParseNumber(std::string_view text);
std::optional<int64_t> ParseInteger(std::string_view text);
std::optional<bool> ParseBool(std::string_view text);

// Equal but for letter case, '-' and '_': "agentId" and "AGENT_ID" are the same word.
bool SameWord(std::string_view left, std::string_view right);

// The candidate with the smallest edit distance from `word`.
std::string NearestWord(std::string_view word, std::span<const std::string> candidates);

// Takes the first character off `text`, or one byte and a negative code if that is not UTF-8.
std::pair<int32_t, std::string_view> TakeCharacter(std::string_view& text);

bool IsPrintableAscii(std::string_view text);
bool IsUtf8(std::string_view bytes);

// Puts U+FFFD in place of each byte that is not UTF-8.
std::string RepairUtf8(std::string_view bytes);

// Like TakeCharacter, but gives U+FFFD for a bad byte, and nothing for a control character other
// than tab.
std::string_view TakeCleanCharacter(std::string_view& bytes);

// Valid UTF-8 with no terminal control sequences, and no control characters but newline and tab.
std::string CleanText(std::string_view bytes);
std::string OneLine(std::string_view text);

// Unicode's composed form, so that an accent compares equal however it was typed.
std::string Composed(std::string_view utf8);

// Up to 100 of a-z, 0-9, '-' and '_'.
bool IsSlug(std::string_view text);

// Lower-case ASCII words with '-' between them: "Café backup (EU)" is "cafe-backup-eu".
std::string Slugify(std::string_view utf8);

// At most `bytes` bytes, cut on a character boundary.
std::string_view Head(std::string_view utf8, size_t bytes);
std::string_view Tail(std::string_view utf8, size_t bytes);

// For a growing text: drops its middle, leaving at least `keep` bytes at either end.
void KeepEnds(std::string& text, size_t keep);

// Head, ending in an ellipsis if anything was cut.
std::string Shorten(std::string_view utf8, size_t bytes);

// Such as "1 run" or "2 runs".
std::string Counted(int64_t count, std::string_view what);

}  // namespace heartwatch
