#include <fmt/core.h>

#include "evaluator/base/json.h"
#include "evaluator/base/json_text.h"
#include "evaluator/base/url.h"
#include "evaluator/notify/message.h"
#include "evaluator/receivers/type.h"

namespace heartwatch::slack {
namespace {

constexpr std::string_view kApi = "https://slack.com";
constexpr size_t kMaxText = 4000;
constexpr size_t kMaxTextAtDiscord = 2000;
constexpr Duration kPacePerChannel = 1s + 1ms;  // The clock is rounded down.

constexpr auto kPassingErrors =
    Names("ratelimited", "rate_limited", "request_timeout", "service_unavailable", "fatal_error",
          "internal_error", "org_login_required", "team_added_to_org");

std::string ReadMention(const Node& node) {
  std::string text = node.NonEmptyText();
  for (const char* everybody : {"here", "channel", "everyone"}) {
    text = Replace(text, fmt::format("@{}", everybody), fmt::format("<!{}>", everybody));
  }
  if (text.find('<') == std::string::npos && !text.starts_with('@'))
    text = fmt::format("<@{}>", text);
  return Matching(node, text, "(<[@!][^<>]+> *)+",
                  "expected <@USER_ID>, <!subteam^GROUP_ID>, @here or @channel");
}

// Slack, Mattermost and Discord say `ok`, Rocket.Chat `success`, Zulip `result`, and bridges to
// other chats often say nothing. Anything else could be a login page in the server's place.
std::optional<bool> SaysItSucceeded(const std::string& body) {
  for (const char* field : {"/ok", "/success", "/result", "/status"}) {
    const std::string value = Lower(TextIn(body, field));
    if (value == "true" || value == "success" || value == "ok") return true;
    if (value == "false" || value == "error") return false;
  }
  const std::string word = Lower(Trim(body));
  if (word.empty() || word == "ok" || word == "\"ok\"") return true;
  return std::nullopt;
}

class Slack : public HttpTransport {
 public:
  explicit Slack(const Fields& keys)
      : api_(ApiUrl(keys, kApi)), token_(OptionalSecret(keys, "token")) {
    if (const auto node = keys.FindSecret("url")) url_ = node->Url();
    if (url_.empty() == token_.empty()) keys.Fail("give either 'url', or 'token' and 'channel'");
    if (!url_.empty() && ParseUrl(url_)->path.ends_with("/slack")) max_text_ = kMaxTextAtDiscord;
    if (url_.empty()) channel_ = keys.Require("channel").NonEmptyText();
    if (const auto node = keys.Find("mention")) mention_ = ReadMention(*node);
  }

  [[nodiscard]] std::vector<HttpRequest> Requests(const Delivery& delivery, const Links& links,
                                                  Time /*now*/) const override {
    const MessageStyle style{Dialect::kSlack, max_text_, mention_, links.Acknowledge(delivery),
                             links.StatusPage(delivery)};
    Json body{
        {"text", MessageText(delivery, style)}, {"unfurl_links", false}, {"unfurl_media", false}};
    if (!url_.empty()) return {PostJson(url_, Dump(body))};

    // A user's id as the channel makes it a direct message.
    body["channel"] = channel_;
    HttpRequest request = PostJson(Endpoint(api_, "/api/chat.postMessage"), Dump(body));
    request.headers = {"Content-Type: application/json; charset=utf-8",
                       "Authorization: Bearer " + token_};
    return {request};
  }

  // The Web API reports its errors in a 200.
  [[nodiscard]] Outcome OutcomeOf(const HttpAnswer& answer, Time now) const override {
    Outcome outcome = UsualOutcome(answer, now);
    // The Web API always has a body, and one that was cut off says nothing.
    const bool mute = Trim(answer.body).empty() && (url_.empty() || !answer.error.empty());
    const std::optional<bool> succeeded = mute ? std::nullopt : SaysItSucceeded(answer.body);
    if (answer.ok() && !succeeded) {
      outcome = {Result::kRetry, outcome.answer + ", but not Slack's ok: " + answer.body, 0s, ""};
    } else if (answer.ok() && !*succeeded) {
      const bool passing = Contains(kPassingErrors, TextIn(answer.body, "/error"));
      outcome = {passing ? Result::kRetry : Result::kRefused, outcome.answer + ": " + answer.body,
                 WaitOf(answer.Header("retry-after")), ""};
    }
    outcome.wait = std::max(outcome.wait, kPacePerChannel);
    return outcome;
  }

 private:
  std::string url_;
  std::string api_;
  std::string token_;
  std::string channel_;
  std::string mention_;
  size_t max_text_ = kMaxText;
};

}  // namespace

ReceiverType Type() {
  return {.name = "slack",
          .keys = {{"channel", takes::Text(),
                    "The channel to post in with `token`. A user's id makes it a direct message."},
                   {"mention", takes::Text(),
                    "Whom to mention from `loud` up: `<@USER_ID>`, `<!subteam^GROUP_ID>`, `@here` "
                    "or `@channel`."},
                   ApiUrlKey(kApi)},
          .secret_keys = {{"url", takes::Url(), "The URL of an incoming webhook."},
                          {"token", takes::Text(),
                           "A bot's token, in place of `url`. It needs `channel`."}},
          .read = ReadInto<Slack>};
}

}  // namespace heartwatch::slack
