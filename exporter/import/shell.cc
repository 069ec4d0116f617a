#include "exporter/import/shell.h"

#include <optional>

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

constexpr std::string_view kEndOfWord = " \t\n;&|()<>";

bool IsQuote(char byte) { return byte == '"' || byte == '\''; }

// If `text` opens a quote or substitution, the character that closes it. `closer` is that of the
// enclosing one, which decides what counts as opening.
std::optional<char> CloserOf(std::string_view text, char closer) {
  if (closer == '\'') return std::nullopt;
  if (text.starts_with("$(") || (text.starts_with("=(") && closer == '\0') ||
      (text[0] == '(' && closer == ')'))
    return ')';
  if (text.starts_with("${")) return '}';
  if (text[0] == '`' || text[0] == '"' || (text[0] == '\'' && closer != '"')) return text[0];
  return std::nullopt;
}

std::string TakeShellWord(std::string_view& rest) {
  std::string word;
  std::string open;  // The closers that are awaited, the innermost last.
  while (!rest.empty() && (!open.empty() || !Contains(kEndOfWord, rest[0]))) {
    const char closer = open.empty() ? '\0' : open.back();
    std::string_view piece = rest.substr(0, 1);
    bool outer_quote = false;
    if (piece == "\\" && closer != '\'') {
      rest.remove_prefix(1);
      piece = rest.substr(0, 1);
    } else if (piece[0] == closer && !open.empty()) {
      open.pop_back();
      outer_quote = open.empty() && IsQuote(closer);
    } else if (const std::optional<char> next = CloserOf(rest, closer)) {
      outer_quote = open.empty() && IsQuote(*next);
      open += *next;
      if (piece == "$" || piece == "=") piece = rest.substr(0, 2);
    }
    if (!outer_quote) word += piece;
    rest.remove_prefix(piece.size());
  }
  return word;
}

void SkipAny(std::string_view& rest, std::string_view bytes) {
  rest.remove_prefix(std::min(rest.find_first_not_of(bytes), rest.size()));
}

}  // namespace

std::vector<ShellWords> SplitCommands(std::string_view line) {
  std::vector<ShellWords> commands(1);
  for (SkipAny(line, " \t"); !line.empty() && line[0] != '#'; SkipAny(line, " \t")) {
    if (line[0] == '<' || line[0] == '>' || line.starts_with("&>")) {
      SkipAny(line, "<>&|");
      SkipAny(line, " \t");
      TakeShellWord(line);
    } else if (Contains(kEndOfWord, line[0])) {
      line.remove_prefix(1);
      if (!commands.back().empty()) commands.emplace_back();
    } else {
      std::string word = TakeShellWord(line);
      const bool descriptor = IsDigits(word) && (line.starts_with('>') || line.starts_with('<'));
      if (!descriptor) commands.back().push_back(std::move(word));
    }
  }
  if (commands.back().empty()) commands.pop_back();
  return commands;
}

}  // namespace heartwatch
