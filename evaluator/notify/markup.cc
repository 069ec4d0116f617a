#include "evaluator/notify/markup.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

// Looks like a backtick, and cannot end a code span.
constexpr std::string_view kGraveAccent = "\u02CB";

// Most chats ping `@name` at the start of a word. Inside one, as in an address, it stays as it is.
std::string WithoutMentions(std::string_view text) {
  std::string safe;
  for (size_t i = 0; i < text.size(); ++i) {
    safe += text[i];
    const bool in_word = i > 0 && absl::ascii_isalnum(static_cast<unsigned char>(text[i - 1]));
    if (text[i] == '@' && !in_word) safe += "\u200B";
  }
  return safe;
}

}  // namespace

// Makes text safe even inside code, where no backslash works. A zero-width space breaks a mention.
std::string Markup::Defused(std::string_view text) const {
  std::string safe(text);
  if (dialect_ == Dialect::kSlack) {
    safe = Replace(Replace(Replace(safe, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
  }
  safe = Replace(safe, "<@", "<\u200B@");
  for (const char* everybody : {"everyone", "here", "channel"}) {
    safe = Replace(safe, fmt::format("@{}", everybody), fmt::format("@\u200B{}", everybody));
  }
  return Replace(safe, "`", kGraveAccent);
}

std::string Markup::Text(std::string_view text) const {
  if (dialect_ == Dialect::kPlain) return std::string(text);
  if (dialect_ == Dialect::kChat) {
    // `<users/all>`, `<url|label>`, `[label](url)`, and the functions of Adaptive Cards.
    return absl::StrReplaceAll(WithoutMentions(text),
                               {{"<", "<\u200B"}, {"](", "]\u200B("}, {"{{", "{\u200B{\u200B"}});
  }
  std::string safe = Defused(WithoutMentions(text));
  if (dialect_ == Dialect::kSlack) return safe;
  std::string escaped;
  for (const char byte : safe) {
    if (std::string_view("\\*_~|[]<>#").find(byte) != std::string_view::npos) escaped += '\\';
    escaped += byte;
  }
  return escaped;
}

std::string Markup::Bold(std::string_view text) const {
  if (Plain()) return Text(text);
  return fmt::format("{0}{1}{0}", dialect_ == Dialect::kSlack ? "*" : "**", Text(text));
}

std::string Markup::Code(std::string_view text) const {
  return Plain() ? Text(OneLine(text)) : "`" + Defused(OneLine(text)) + "`";
}

// Slack has no escape for `*` and `_`, so only code style keeps them as they are.
std::string Markup::Words(std::string_view text) const {
  return dialect_ == Dialect::kSlack ? Code(text) : Text(OneLine(text));
}

std::string Markup::Quote(std::string_view text) const { return "> " + Words(text); }

std::string Markup::Block(std::string_view text) const {
  return Plain() ? Text(text) : "```\n" + Defused(text) + "\n```";
}

// Angle brackets also keep Discord from fetching a preview.
std::string Markup::Link(std::string_view label, std::string_view url) const {
  std::string address = Replace(Replace(Replace(OneLine(url), "<", "%3C"), ">", "%3E"), " ", "%20");
  if (Plain()) return fmt::format("{}: {}", label, address);
  if (dialect_ == Dialect::kSlack) address = Replace(Replace(address, "|", "%7C"), "&", "&amp;");
  return fmt::format("{}: <{}>", label, address);
}

}  // namespace heartwatch
