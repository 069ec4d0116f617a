#include "evaluator/notify/smtp.h"

#include "evaluator/notify/curl.h"

namespace heartwatch {
namespace {

// Longer than for HTTP: servers hold back their greeting, and scan a mail before they answer.
constexpr Duration kMailTimeout = 60s;
constexpr size_t kMaxComplaints = 20;

// Left to itself, libcurl takes the strongest login on offer and tries no other. That can be
// GSSAPI, which takes no password, or a digest that the server has no secret for.
constexpr const char* kUsualLogins = "AUTH=PLAIN;AUTH=LOGIN";
constexpr const char* kOtherLogins = "AUTH=CRAM-MD5;AUTH=DIGEST-MD5;AUTH=NTLM";
constexpr const char* kTokenLogins = "AUTH=XOAUTH2";

struct Conversation {
  std::string_view unsent;
  std::vector<std::string> complaints{};  // The server's 4xx and 5xx lines.
  CURLcode result = CURLE_OK;
  long last_reply = 0;

  [[nodiscard]] bool HadNoLoginInCommon() const {
    return result == CURLE_LOGIN_DENIED && complaints.empty();
  }

  static size_t OnRead(char* data, size_t /*one*/, size_t size, Conversation* self) {
    const size_t count = self->unsent.copy(data, size);
    self->unsent.remove_prefix(count);
    return count;
  }

  static size_t OnReply(char* data, size_t /*one*/, size_t size, Conversation* self) {
    const std::string_view line = Trim({data, size});
    const bool complaint = line.starts_with('4') || line.starts_with('5');
    if (complaint && self->complaints.size() < kMaxComplaints) self->complaints.emplace_back(line);
    return size;
  }

  // libcurl's result says which step failed, but only the server says whether that is permanent.
  [[nodiscard]] Outcome ToOutcome() const {
    const std::string said = "SMTP " + Join(complaints, "; ");
    if (result == CURLE_OK) {
      return {Result::kDelivered, complaints.empty() ? "SMTP 250" : "SMTP 250, but also " + said,
              0s, ""};
    }
    if (std::ranges::any_of(complaints, [](const std::string& line) { return line[0] == '4'; })) {
      return {Result::kRetry, said, 0s, ""};
    }
    if (result == CURLE_USE_SSL_FAILED) {
      return {Result::kRefused, "the server does not offer STARTTLS; see the key 'tls'", 0s, ""};
    }
    if (HadNoLoginInCommon()) {
      return {Result::kRefused, "the server offers no kind of login that fits the keys", 0s, ""};
    }
    if (last_reply / 100 == 5) return {Result::kRefused, said, 0s, ""};
    return {result == CURLE_LOGIN_DENIED ? Result::kRefused : Result::kRetry, ErrorText(result), 0s,
            ""};
  }
};

long CurlOption(StartTls tls) {
  if (tls == StartTls::kRequired) return CURLUSESSL_ALL;
  return tls == StartTls::kIfOffered ? CURLUSESSL_TRY : CURLUSESSL_NONE;
}

Conversation Converse(const Mail& mail, std::string_view source, const MailServer& server,
                      const char* logins, const std::string& authorities) {
  Conversation conversation{source};
  std::vector<std::string> addresses(mail.to.size());
  std::ranges::transform(mail.to, addresses.begin(), &Mailbox::address);
  const CurlList recipients = ListOf(addresses);

  const CurlHandle handle = NewTransfer("smtp", server.url, authorities, kMailTimeout);
  CURL* curl = handle.get();
  curl_easy_setopt(curl, CURLOPT_USE_SSL, CurlOption(server.tls));
  if (!server.username.empty()) {
    curl_easy_setopt(curl, CURLOPT_USERNAME, server.username.c_str());
    curl_easy_setopt(curl, CURLOPT_PASSWORD, server.password.c_str());
    curl_easy_setopt(curl, CURLOPT_LOGIN_OPTIONS, logins);
  }
  if (!server.access_token.empty()) {
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, server.access_token.c_str());
  }
  // libcurl counts the greeting and the login as connecting, and leaves QUIT out of the total.
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, kMailTimeout.count());
  curl_easy_setopt(curl, CURLOPT_SERVER_RESPONSE_TIMEOUT, kMailTimeout / 1s);
  curl_easy_setopt(curl, CURLOPT_MAIL_FROM, mail.from.address.c_str());
  curl_easy_setopt(curl, CURLOPT_MAIL_RCPT, recipients.get());
  curl_easy_setopt(curl, CURLOPT_MAIL_RCPT_ALLLOWFAILS, 1L);
  curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
  curl_easy_setopt(curl, CURLOPT_READFUNCTION, &Conversation::OnRead);
  curl_easy_setopt(curl, CURLOPT_READDATA, &conversation);
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, &Conversation::OnReply);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &conversation);

  conversation.result = curl_easy_perform(curl);
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &conversation.last_reply);
  return conversation;
}

}  // namespace

std::string GreetingName(const std::string& host_name, const Mailbox& from) {
  for (const std::string& name : {host_name, from.Domain()}) {
    if (Contains(name, '.')) return name;
  }
  return "[127.0.0.1]";
}

Outcome SendMail(const Mail& mail, const MailServer& server, const std::string& authorities) {
  const std::string source = MailSource(mail);
  const bool by_token = !server.access_token.empty();
  const Conversation first =
      Converse(mail, source, server, by_token ? kTokenLogins : kUsualLogins, authorities);
  if (by_token || !first.HadNoLoginInCommon()) return first.ToOutcome();
  return Converse(mail, source, server, kOtherLogins, authorities).ToOutcome();
}

}  // namespace heartwatch
