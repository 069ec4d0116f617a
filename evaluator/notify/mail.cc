#include "evaluator/notify/mail.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <regex>

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

constexpr size_t kMaxMailboxBytes = 320;

// In base64, each of these fills a line of at most 76 characters.
constexpr size_t kBytesPerHeaderLine = 39;
constexpr size_t kBytesPerBodyLine = 57;

// RFC 2047's words, each of whole characters.
std::string EncodedWords(std::string_view text) {
  std::vector<std::string> words;
  while (!text.empty()) {
    const std::string part(Head(text, kBytesPerHeaderLine));
    words.push_back(fmt::format("=?UTF-8?B?{}?=", absl::Base64Escape(part)));
    text.remove_prefix(part.size());
  }
  return Join(words, "\r\n ");
}

// Text with "=?" in it is encoded too, or a mail reader would try to decode it.
std::string HeaderText(std::string_view text) {
  const std::string line = OneLine(text);
  return IsPrintableAscii(line) && line.find("=?") == std::string::npos ? line : EncodedWords(line);
}

std::string HeaderText(const Mailbox& mailbox) {
  if (mailbox.name.empty()) return mailbox.address;
  const std::string name = HeaderText(mailbox.name);
  return fmt::format("{0}{1}{0} <{2}>", name == mailbox.name ? "\"" : "", name, mailbox.address);
}

}  // namespace

std::optional<Mailbox> ParseMailbox(const std::string& text) {
  static const std::regex kNamed(R"re("?([^"\\<>]*?)"? *<(.*)>)re");
  static const std::regex kAddress(R"([-.\w!#$%&'*+/=?^`{|}~]+@[-.A-Za-z0-9]+)");
  if (text.size() > kMaxMailboxBytes) return std::nullopt;
  std::smatch parts;
  const bool named = std::regex_match(text, parts, kNamed);
  const Mailbox mailbox = named ? Mailbox{parts[1], parts[2]} : Mailbox{"", text};
  return std::regex_match(mailbox.address, kAddress) ? std::optional(mailbox) : std::nullopt;
}

std::string MailSource(const Mail& mail) {
  const auto message_id = [&](const std::string& id) {
    return fmt::format("<{}@{}>", id, mail.from.Domain());
  };
  std::vector<std::string> to;
  to.reserve(mail.to.size());
  for (const Mailbox& mailbox : mail.to) to.push_back(HeaderText(mailbox));
  std::vector<std::string> lines{
      absl::FormatTime("Date: %a, %d %b %Y %H:%M:%S %z", ToAbsl(mail.date), absl::UTCTimeZone()),
      "From: " + HeaderText(mail.from),
      "To: " + Join(to, ",\r\n "),
      "Subject: " + HeaderText(mail.subject),
      "Message-ID: " + message_id(mail.id),
      "Auto-Submitted: auto-generated",
      "X-Auto-Response-Suppress: All",
      "MIME-Version: 1.0",
      "Content-Type: text/plain; charset=utf-8",
      "Content-Transfer-Encoding: base64"};
  if (!mail.answers.empty()) {
    lines.push_back("In-Reply-To: " + message_id(mail.answers));
    lines.push_back("References: " + message_id(mail.answers));
  }
  if (mail.urgent) lines.emplace_back("Importance: high");

  lines.emplace_back();
  const std::string text = Replace(mail.text + "\n", "\n", "\r\n");
  for (size_t at = 0; at < text.size(); at += kBytesPerBodyLine) {
    lines.push_back(absl::Base64Escape(text.substr(at, kBytesPerBodyLine)));
  }
  return Join(lines, "\r\n") + "\r\n";
}

}  // namespace heartwatch
