#include "exporter/ingest/mend.h"

#include <simdjson.h>

#include <charconv>

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

constexpr size_t kEscapeBytes = 6;  // \uD83D

// Whether the text starts with an escaped surrogate whose second digit is one of `digits`.
bool StartsWithSurrogate(std::string_view text, std::string_view digits) {
  return text.size() >= kEscapeBytes && (text.starts_with("\\ud") || text.starts_with("\\uD")) &&
         Contains(digits, text[3]);
}

// Each returns how many bytes of `rest` it has dealt with.
size_t MendEscape(std::string_view rest, std::string& mended) {
  const bool paired = StartsWithSurrogate(rest, "89abAB") &&
                      StartsWithSurrogate(rest.substr(kEscapeBytes), "cdefCDEF");
  if (!paired && StartsWithSurrogate(rest, "89abcdefABCDEF")) {
    mended += "\uFFFD";
    return kEscapeBytes;
  }
  const std::string_view escape = rest.substr(0, paired ? 2 * kEscapeBytes : 2);
  mended += escape;
  return escape.size();
}

bool IsAlteredNumber(std::string_view word, simdjson::dom::parser& parser) {
  double number = 0;
  if (std::from_chars(word.begin(), word.end(), number).ptr != word.end()) return false;
  simdjson::dom::element read;
  return parser.parse(word.data(), word.size()).get(read) != simdjson::SUCCESS ||
         simdjson::minify(read) != word;
}

size_t MendWord(std::string_view rest, simdjson::dom::parser& parser, std::string& mended) {
  const size_t length = std::max<size_t>(rest.find_first_of("{}[],:\" \t\r\n"), 1);
  const std::string_view word = rest.substr(0, length);
  const char* quote = IsAlteredNumber(word, parser) ? "\"" : "";
  mended.append(quote).append(word).append(quote);
  return word.size();
}

}  // namespace

std::string Mend(std::string_view json) {
  const std::string text = RepairUtf8(json);
  std::string mended;
  simdjson::dom::parser parser;
  bool in_string = false;
  for (std::string_view rest = text; !rest.empty();) {
    if (rest[0] == '"' || (in_string && rest[0] != '\\')) {
      in_string ^= rest[0] == '"';
      mended += rest[0];
      rest.remove_prefix(1);
    } else {
      rest.remove_prefix(in_string ? MendEscape(rest, mended) : MendWord(rest, parser, mended));
    }
  }
  return mended;
}

bool MentionsNonNumber(std::string_view json) {
  return json.find("NaN") != std::string_view::npos ||
         json.find("Infinity") != std::string_view::npos;
}

}  // namespace heartwatch
