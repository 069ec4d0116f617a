#include "evaluator/base/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <utf8proc.h>

#include <charconv>
#include <cmath>
#include <memory>
#include <numeric>

#include "evaluator/base/terminal.h"

namespace heartwatch {
namespace {

constexpr std::string_view kReplacement = "\uFFFD";
constexpr std::string_view kEllipsis = "…";

// Debian builds Abseil with a string_view of its own.
absl::string_view Absl(std::string_view text) { return {text.data(), text.size()}; }

const utf8proc_uint8_t* Bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

bool IsContinuation(char byte) { return (byte & 0xC0) == 0x80; }

size_t EditDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t changed = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({changed, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

template <class Number>
std::optional<Number> ParseWhole(std::string_view text) {
  text = Trim(text);
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || !std::isfinite(number)) return std::nullopt;
  return number;
}

std::string Normalised(std::string_view utf8, int form) {
  if (IsPrintableAscii(utf8)) return std::string(utf8);
  utf8proc_uint8_t* mapped = nullptr;
  const auto length = utf8proc_map(Bytes(utf8), std::ssize(utf8), &mapped,
                                   utf8proc_option_t(UTF8PROC_STABLE | form));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&free)> owner(mapped, &free);
  return length < 0 ? std::string(utf8) : std::string(mapped, mapped + length);
}

}  // namespace

std::string_view Trim(std::string_view text) {
  const absl::string_view trimmed = absl::StripAsciiWhitespace(Absl(text));
  return {trimmed.data(), trimmed.size()};
}

std::string_view WithoutByteOrderMark(std::string_view text) {
  return text.starts_with("\uFEFF") ? text.substr(3) : text;
}

std::string Lower(std::string_view text) { return absl::AsciiStrToLower(Absl(text)); }

std::string Replace(std::string_view text, std::string_view from, std::string_view to) {
  return absl::StrReplaceAll(Absl(text), {{Absl(from), Absl(to)}});
}

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.push_back(text.substr(0, end));
  }
  return parts;
}

std::vector<std::string> SplitWords(std::string_view text) {
  return absl::StrSplit(absl::string_view(text.data(), text.size()), absl::ByAnyChar(" \t"),
                        absl::SkipEmpty());
}

std::string Join(std::span<const std::string> parts, std::string_view separator) {
  return absl::StrJoin(parts, Absl(separator));
}

bool IsDigits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, absl::ascii_isdigit);
}

std::optional<double> ParseNumber(std::string_view text) { return ParseWhole<double>(text); }

std::optional<int64_t> ParseInteger(std::string_view text) { return ParseWhole<int64_t>(text); }

std::optional<bool> ParseBool(std::string_view text) {
  bool value = false;
  if (absl::SimpleAtob(Absl(Trim(text)), &value)) return value;
  if (SameWord(text, "on")) return true;
  if (SameWord(text, "off")) return false;
  return std::nullopt;
}

bool SameWord(std::string_view left, std::string_view right) {
  const auto take_letter = [](std::string_view& word) -> int {
    while (word.starts_with('_') || word.starts_with('-')) word.remove_prefix(1);
    if (word.empty()) return -1;
    const auto letter = static_cast<unsigned char>(word.front());
    word.remove_prefix(1);
    return static_cast<unsigned char>(absl::ascii_tolower(letter));
  };
  while (true) {
    const int letter = take_letter(left);
    if (letter != take_letter(right)) return false;
    if (letter < 0) return true;
  }
}

std::string NearestWord(std::string_view word, std::span<const std::string> candidates) {
  const std::string lower = Lower(word.substr(0, 100));
  const auto nearest = std::ranges::min_element(
      candidates, {}, [&](const std::string& other) { return EditDistance(lower, Lower(other)); });
  return nearest == candidates.end() ? "" : *nearest;
}

std::pair<int32_t, std::string_view> TakeCharacter(std::string_view& text) {
  int32_t code = -1;
  const auto length = utf8proc_iterate(Bytes(text), std::ssize(text), &code);
  const std::string_view bytes = text.substr(0, length > 0 ? static_cast<size_t>(length) : 1);
  text.remove_prefix(bytes.size());
  return {code, bytes};
}

bool IsPrintableAscii(std::string_view text) {
  return std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; });
}

bool IsUtf8(std::string_view bytes) {
  while (!bytes.empty()) {
    if (TakeCharacter(bytes).first < 0) return false;
  }
  return true;
}

std::string RepairUtf8(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const auto [code, character] = TakeCharacter(bytes);
    text += code < 0 ? kReplacement : character;
  }
  return text;
}

std::string_view TakeCleanCharacter(std::string_view& bytes) {
  const auto [code, character] = TakeCharacter(bytes);
  if (code < 0) return kReplacement;
  return code == '\t' || utf8proc_category(code) != UTF8PROC_CATEGORY_CC ? character : "";
}

std::string CleanText(std::string_view bytes) {
  const auto is_plain = [](char byte) { return (byte >= ' ' && byte <= '~') || byte == '\n'; };
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    const auto plain =
        static_cast<size_t>(std::ranges::find_if_not(bytes, is_plain) - bytes.begin());
    text += bytes.substr(0, plain);
    bytes.remove_prefix(plain);
    if (bytes.empty()) break;
    if (const size_t length = ControlSequenceLength(bytes); length > 0) {
      bytes.remove_prefix(length);
      continue;
    }
    text += TakeCleanCharacter(bytes);
  }
  return text;
}

std::string OneLine(std::string_view text) {
  std::string line = CleanText(Trim(text));
  std::ranges::replace_if(
      line, [](char byte) { return byte == '\n' || byte == '\t'; }, ' ');
  return line;
}

std::string Composed(std::string_view utf8) { return Normalised(utf8, UTF8PROC_COMPOSE); }

bool IsSlug(std::string_view text) {
  return text.size() <= 100 &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string_view::npos;
}

std::string Slugify(std::string_view utf8) {
  std::string slug;
  for (const char byte : Lower(Normalised(utf8, UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT))) {
    const bool between = byte == '-' || absl::ascii_isspace(static_cast<unsigned char>(byte));
    if (between && !slug.ends_with('-')) slug += '-';
    if (!between && IsSlug({&byte, 1})) slug += byte;
  }
  slug.erase(slug.find_last_not_of("-_") + 1);
  return slug.erase(0, slug.find_first_not_of("-_"));
}

std::string_view Head(std::string_view utf8, size_t bytes) {
  while (bytes > 0 && bytes < utf8.size() && IsContinuation(utf8[bytes])) --bytes;
  return utf8.substr(0, bytes);
}

std::string_view Tail(std::string_view utf8, size_t bytes) {
  if (utf8.size() <= bytes) return utf8;
  utf8.remove_prefix(utf8.size() - bytes);
  for (int i = 0; i < 3 && !utf8.empty() && IsContinuation(utf8[0]); ++i) utf8.remove_prefix(1);
  return utf8;
}

void KeepEnds(std::string& text, size_t keep) {
  if (text.size() > 3 * keep) text.replace(keep, text.size() - 2 * keep, "\n");
}

std::string Shorten(std::string_view utf8, size_t bytes) {
  if (utf8.size() <= bytes) return std::string(utf8);
  if (bytes < kEllipsis.size()) return "";
  return std::string(Head(utf8, bytes - kEllipsis.size())).append(kEllipsis);
}

std::string Counted(int64_t count, std::string_view what) {
  return fmt::format("{} {}{}", count, what, count == 1 ? "" : "s");
}

}  // namespace heartwatch
