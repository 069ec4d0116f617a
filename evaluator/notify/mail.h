#pragma once

#include <optional>
#include <string>
#include <vector>

#include "evaluator/base/time.h"

namespace heartwatch {

struct Mailbox {
  [[nodiscard]] std::string Domain() const { return address.substr(address.rfind('@') + 1); }

  std::string name;  // May be empty.
  std::string address;
};

// "a@example.org" or "Name <a@example.org>". The address has no space, bracket or line break.
std::optional<Mailbox> ParseMailbox(const std::string& text);

struct Mail {
  Mailbox from;
  std::vector<Mailbox> to;
  Time date;
  std::string id;       // Letters, digits and punctuation, to go before the sender's domain.
  std::string answers;  // The id of the first mail in its thread. Empty for that mail itself.
  bool urgent = false;
  std::string subject;
  std::string text;
};

// The mail as SMTP carries it, in short ASCII lines. No name, subject or text can add a header.
std::string MailSource(const Mail& mail);

}  // namespace heartwatch
