#include "evaluator/notify/markup.h"

#include <fmt/core.h>

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

// Looks like a backtick, and cannot end a code span.
constexpr std::string_view kGraveAccent = "\u02CB";

}  // namespace

// Even inside code, where no backslash works. A zero-width space breaks up a mention.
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
  if (dialect_ == Dialect::kSlack) return Defused(text);
  std::string escaped;
  for (const char byte : Defused(text)) {
    if (std::string_view("\\*_~|[]<>#").find(byte) != std::string_view::npos) escaped += '\\';
    escaped += byte;
  }
  return escaped;
}

std::string Markup::Bold(std::string_view text) const {
  constexpr std::array<std::string_view, 3> kMarks{"", "**", "*"};
  return fmt::format("{0}{1}{0}", kMarks[static_cast<size_t>(dialect_)], Text(text));
}

std::string Markup::Code(std::string_view text) const {
  return dialect_ == Dialect::kPlain ? OneLine(text) : "`" + Defused(OneLine(text)) + "`";
}

// Slack has no escape for `*` and `_`, so only code style keeps them as they are.
std::string Markup::Quote(std::string_view text) const {
  return "> " + (dialect_ == Dialect::kSlack ? Code(text) : Text(OneLine(text)));
}

std::string Markup::Block(std::string_view text) const {
  return dialect_ == Dialect::kPlain ? std::string(text) : "```\n" + Defused(text) + "\n```";
}

// Angle brackets also keep Discord from fetching a preview.
std::string Markup::Link(std::string_view label, std::string_view url) const {
  std::string address = Replace(Replace(Replace(OneLine(url), "<", "%3C"), ">", "%3E"), " ", "%20");
  if (dialect_ == Dialect::kPlain) return fmt::format("{}: {}", label, address);
  if (dialect_ == Dialect::kSlack) address = Replace(Replace(address, "|", "%7C"), "&", "&amp;");
  return fmt::format("{}: <{}>", label, address);
}

}  // namespace heartwatch
