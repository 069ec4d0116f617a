#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include "evaluator/base/url.h"
#include "evaluator/notify/message.h"
#include "evaluator/notify/smtp.h"
#include "evaluator/receivers/type.h"

namespace heartwatch::email {
namespace {

constexpr size_t kMaxText = 60'000;

Mailbox ReadMailbox(const Node& node) {
  const std::optional<Mailbox> mailbox = ParseMailbox(node.NonEmptyText());
  if (!mailbox) node.Fail("expected one address, as ops@example.org or Ops <ops@example.org>");
  return *mailbox;
}

StartTls ReadTls(const Fields& keys, const Url& url, bool has_password) {
  const std::optional<Node> node = keys.Find("tls");
  if (node && node->IndexIn({"required", "none"}) == 0) return StartTls::kRequired;
  if (node) {
    if (url.scheme == "smtps") node->Fail("smtps:// is always TLS");
    if (has_password && !url.IsLoopback()) node->Fail("a password is never sent without TLS");
    return StartTls::kNever;
  }
  if (!url.IsLoopback() || keys.Find("ca_file")) return StartTls::kRequired;
  // A local relay often has a certificate that nobody could verify, but may want TLS for a login.
  return has_password ? StartTls::kIfOffered : StartTls::kNever;
}

MailServer ReadServer(const Fields& keys) {
  const Node node = keys.RequireSecret("url");
  const std::optional<Url> url = ParseUrl(node.NonEmptyText(), "smtp");
  if (!url) node.Fail("expected a URL that starts with smtp:// or smtps://");
  if (!url->user.empty()) node.Fail("give the login as 'username' and 'password'");
  MailServer server;
  server.url = url->Text();
  if (keys.FindSecret("username") || keys.FindSecret("password")) {
    server.username = keys.RequireSecret("username").NonEmptyText();
    server.password = keys.RequireSecret("password").NonEmptyText();
  }
  server.tls = ReadTls(keys, *url, !server.password.empty());
  return server;
}

// Some readers thread by subject as well, so an incident keeps one that stays true.
void PutInThread(const Notification& news, Mail& mail) {
  const std::string thread = fmt::format("incident.{}-{}", UnixMillis(news.since), news.incident);
  const bool first = news.notice == Notice::kDown && !news.introduced;
  (first ? mail.id : mail.answers) = thread;
  mail.subject = fmt::format(
      "{}{}: {} ({})", news.introduced ? "Re: " : "",
      news.evidence.opened_by_missed_run ? kRunMissed : "Agent DOWN", news.event.agent,
      absl::FormatTime("%Y-%m-%d %H:%M:%S UTC", ToAbsl(news.since), absl::UTCTimeZone()));
}

class Email : public BlockingTransport {
 public:
  explicit Email(const Fields& keys)
      : server_(ReadServer(keys)), from_(ReadMailbox(keys.Require("from"))) {
    const Node to = keys.Require("to");
    for (const Node& item : to.Items()) to_.push_back(ReadMailbox(item));
    if (to_.empty()) to.Fail("must not be empty");
  }

  [[nodiscard]] Outcome Carry(const Delivery& delivery, const Links& links,
                              Time now) const override {
    const MessageStyle style{Dialect::kPlain, kMaxText, "", links.Acknowledge(delivery),
                             links.StatusPage(delivery)};
    Mail mail{.from = from_,
              .to = to_,
              .date = now,
              .id = MessageId(delivery),
              .answers = "",
              .urgent = delivery.urgency >= Urgency::kLoud,
              .subject = MessageTitle(delivery),
              .text = MessageText(delivery, style)};
    const std::optional<Notification> sole = delivery.Sole();
    if (sole && sole->notice != Notice::kTest) PutInThread(*sole, mail);
    return SendMail(mail, server_, delivery.receiver->authorities);
  }

 private:
  MailServer server_;
  Mailbox from_;
  std::vector<Mailbox> to_;
};

void Read(const Fields& keys, Receiver& receiver) {
  ReadInto<Email>(keys, receiver);
  const MailServer server = ReadServer(keys);
  receiver.definition["login"] = server.username;
  if (server.password.empty()) return;
  // As LOGIN and PLAIN send it.
  receiver.secrets.push_back(absl::Base64Escape(server.password));
  receiver.secrets.push_back(absl::Base64Escape('\0' + server.username + '\0' + server.password));
}

}  // namespace

ReceiverType Type() {
  return {.name = "email",
          .keys = {"from", "to", "username", "username_file", "tls"},
          .secret_keys = {"url", "password"},
          .read = Read};
}

}  // namespace heartwatch::email
