#pragma once

#include "evaluator/notify/mail.h"
#include "evaluator/outbox/notification.h"

namespace heartwatch {

enum class StartTls : uint8_t { kRequired, kIfOffered, kNever };

struct MailServer {
  std::string url;
  StartTls tls = StartTls::kRequired;
  std::string username;
  std::string password;
  std::string access_token;  // For XOAUTH2, in place of a password.
};

// What to call this machine in EHLO. Strict relays refuse a name with no dot in it.
std::string GreetingName(const std::string& host_name, const Mailbox& from);

// Blocks until the server has answered. The mail is delivered if any recipient is accepted.
Outcome SendMail(const Mail& mail, const MailServer& server, const std::string& authorities);

}  // namespace heartwatch
