#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include "evaluator/base/files.h"
#include "evaluator/base/secrets.h"
#include "evaluator/base/url.h"
#include "evaluator/notify/access_tokens.h"
#include "evaluator/notify/message.h"
#include "evaluator/notify/smtp.h"
#include "evaluator/receivers/type.h"

namespace heartwatch::email {
namespace {

constexpr size_t kMaxText = 60'000;
constexpr std::string_view kMicrosoftScope = "https://outlook.office365.com/.default";

Mailbox ReadMailbox(const Node& node) {
  const std::optional<Mailbox> mailbox = ParseMailbox(node.NonEmptyText());
  if (!mailbox) node.Fail("expected one address, as ops@example.org or Ops <ops@example.org>");
  return *mailbox;
}

StartTls ReadTls(const Fields& keys, const Url& url, bool logs_in) {
  const std::optional<Node> node = keys.Find("tls");
  if (node && node->IndexIn({"required", "none"}) == 0) return StartTls::kRequired;
  if (node) {
    if (url.scheme == "smtps") node->Fail("smtps:// is always TLS");
    if (logs_in && !url.IsLoopback()) node->Fail("a password or a token is never sent without TLS");
    return StartTls::kNever;
  }
  if (!url.IsLoopback() || keys.Find("ca_file")) return StartTls::kRequired;
  // A local relay often has a certificate that nobody could verify, but may want TLS for a login.
  return logs_in ? StartTls::kIfOffered : StartTls::kNever;
}

std::optional<OAuthClient> ReadClient(const Fields& keys) {
  if (!keys.Find("token_url") && !keys.Find("client_id") && !keys.FindSecret("client_secret") &&
      !keys.Find("scope")) {
    return std::nullopt;
  }
  if (const auto password = keys.FindSecret("password")) password->Fail("not with 'token_url'");
  const Node node = keys.Require("token_url");
  const Url url = *ParseUrl(node.Url());
  if (url.scheme != "https" && !url.IsLoopback()) node.Fail("a secret is never sent without TLS");
  const std::optional<Node> scope = keys.Find("scope");
  return OAuthClient{url.Text(), keys.Require("client_id").NonEmptyText(),
                     keys.RequireSecret("client_secret").NonEmptyText(),
                     scope ? scope->NonEmptyText() : std::string(kMicrosoftScope)};
}

MailServer ReadServer(const Fields& keys, const Mailbox& from, bool uses_tokens) {
  const Node node = keys.RequireSecret("url");
  std::optional<Url> url = ParseUrl(node.NonEmptyText(), "smtp");
  if (!url) node.Fail("expected a URL that starts with smtp:// or smtps://");
  if (!url->user.empty()) node.Fail("give the login as 'username' and 'password'");
  // libcurl greets with the path.
  if (url->path == "/") url->path += PercentEncode(GreetingName(HostName(), from));
  MailServer server;
  server.url = url->Text();
  if (uses_tokens) {
    const std::optional<Node> username = keys.FindSecret("username");
    server.username = username ? username->NonEmptyText() : from.address;
  } else if (keys.FindSecret("username") || keys.FindSecret("password")) {
    server.username = keys.RequireSecret("username").NonEmptyText();
    server.password = keys.RequireSecret("password").NonEmptyText();
  }
  server.tls = ReadTls(keys, *url, !server.username.empty());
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
  explicit Email(const Fields& keys) : from_(ReadMailbox(keys.Require("from"))) {
    if (auto client = ReadClient(keys))
      tokens_ = std::make_unique<AccessTokens>(*std::move(client));
    server_ = ReadServer(keys, from_, tokens_ != nullptr);
    const Node to = keys.Require("to");
    for (const Node& item : to.Items()) to_.push_back(ReadMailbox(item));
    if (to_.empty()) to.Fail("must not be empty");
  }

  [[nodiscard]] const MailServer& server() const { return server_; }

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
    const std::string& authorities = delivery.receiver->authorities;
    return tokens_ ? SendWithToken(mail, authorities, now) : SendMail(mail, server_, authorities);
  }

 private:
  [[nodiscard]] Outcome SendWithToken(const Mail& mail, const std::string& authorities,
                                      Time now) const {
    const auto got = tokens_->Get(authorities, now);
    if (const auto* failure = std::get_if<Outcome>(&got)) return *failure;
    const auto& [token, was_kept] = std::get<AccessTokens::Token>(got);
    MailServer server = server_;
    server.access_token = token;
    Outcome outcome = SendMail(mail, server, authorities);
    const std::vector<std::string> secrets{
        absl::Base64Escape(fmt::format("user={}\1auth=Bearer {}\1\1", server.username, token)),
        token};
    outcome.answer = Scrub(outcome.answer, secrets);
    if (outcome.result != Result::kRefused) return outcome;
    // Only a refusal of a new token is final.
    tokens_->Forget();
    if (was_kept) outcome.result = Result::kRetry;
    return outcome;
  }

  MailServer server_;
  Mailbox from_;
  std::vector<Mailbox> to_;
  std::unique_ptr<AccessTokens> tokens_;
};

void Read(const Fields& keys, Receiver& receiver) {
  const auto email = std::make_shared<const Email>(keys);
  receiver.transport = email;
  const MailServer& server = email->server();
  receiver.definition["login"] = server.username;
  if (server.password.empty()) return;
  // As LOGIN and PLAIN send it.
  receiver.secrets.push_back(absl::Base64Escape(server.password));
  receiver.secrets.push_back(absl::Base64Escape('\0' + server.username + '\0' + server.password));
}

}  // namespace

ReceiverType Type() {
  return {
      .name = "email",
      .keys =
          {ConfigKey{"from", takes::Text(),
                     "The sender, as `ops@example.org` or `Ops <ops@example.org>`."}
               .Required(),
           ConfigKey{"to", takes::Text().List(), "The recipients."}.Required(),
           ConfigKey{
               "username", takes::Text(),
               "The name to log in with. With `token_url` it is the address in `from` by default."}
               .OrFile(),
           ConfigKey{"tls", takes::OneOf({"required", "none"}),
                     "Whether an `smtp://` server must offer STARTTLS."}
               .Otherwise("`required`, except on loopback"),
           {"token_url", takes::Url(),
            "Where to get an OAuth token, to log in by XOAUTH2 in place of a password."},
           {"client_id", takes::Text(), "The application's id, for `token_url`."},
           ConfigKey{"scope", takes::Text(), "The scope to ask for at `token_url`."}.Default(
               kMicrosoftScope)},
      .secret_keys = {ConfigKey{"url", takes::Url(),
                                "The mail server, as `smtp://HOST:PORT` or `smtps://HOST:PORT`."}
                          .Required(),
                      {"password", takes::Text(), "The password that goes with `username`."},
                      {"client_secret", takes::Text(),
                       "The application's secret, for `token_url`."}},
      .read = Read};
}

}  // namespace heartwatch::email
