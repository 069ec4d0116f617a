#include "evaluator/base/json.h"
#include "evaluator/base/json_text.h"
#include "evaluator/base/url.h"
#include "evaluator/notify/message.h"
#include "evaluator/receivers/type.h"

namespace heartwatch::discord {
namespace {

constexpr size_t kMaxContent = 2000;
constexpr int kSuppressEmbeds = 4;
constexpr int kSuppressNotifications = 4096;

// The URL that Discord hands out has no version, and would count its waits in milliseconds.
// Without `wait`, Discord answers 204 even if it lost the message.
std::string Address(const std::string& configured) {
  Url url = *ParseUrl(configured);
  for (const char* old : {"/api/webhooks/", "/api/v6/webhooks/", "/api/v7/webhooks/"}) {
    url.path = Replace(url.path, old, "/api/v10/webhooks/");
  }
  std::vector<std::string> query;
  for (const std::string_view pair : Split(url.query, '&')) {
    if (!pair.empty() && !pair.starts_with("wait=")) query.emplace_back(pair);
  }
  query.emplace_back("wait=true");
  url.query = Join(query, "&");
  return url.Text();
}

// Only those whom `mention` names can be pinged.
Json AllowedMentions(std::string_view mention) {
  Json allowed{{"parse", Json::array()}};
  for (const std::string_view part : Split(mention, '@')) {
    if (part.starts_with("here") || part.starts_with("everyone")) {
      allowed["parse"] = Json::array({"everyone"});
    } else if (const size_t end = part.find('>'); end != std::string_view::npos) {
      const size_t start = part.find_first_not_of("!&");
      allowed[part.starts_with('&') ? "roles" : "users"].push_back(part.substr(start, end - start));
    }
  }
  return allowed;
}

std::string ReadMention(const Node& node) {
  const std::string text = node.NonEmptyText();
  return Matching(node, IsDigits(text) ? "<@" + text + ">" : text,
                  R"(((<@[!&]?\d+>|@here|@everyone) *)+)",
                  "expected <@USER_ID>, <@&ROLE_ID>, @here or @everyone");
}

class Discord : public HttpTransport {
 public:
  explicit Discord(const Fields& keys) : url_(Address(keys.RequireSecret("url").Url())) {
    if (const auto node = keys.Find("mention")) mention_ = ReadMention(*node);
  }

  [[nodiscard]] std::vector<HttpRequest> Requests(const Delivery& delivery, const Links& links,
                                                  Time /*now*/) const override {
    const std::string mention = delivery.urgency >= Urgency::kLoud ? mention_ : "";
    const MessageStyle style{Dialect::kMarkdown, kMaxContent, mention, links.Acknowledge(delivery),
                             links.StatusPage(delivery)};
    const int silence = NewsOf(delivery) == News::kQuiet ? kSuppressNotifications : 0;
    HttpRequest request = PostJson(url_, Dump({{"content", MessageText(delivery, style)},
                                               {"allowed_mentions", AllowedMentions(mention)},
                                               {"flags", kSuppressEmbeds | silence}}));
    request.headers.emplace_back(
        "User-Agent: DiscordBot (https://heartwatch.invalid, " HEARTWATCH_VERSION ")");
    return {request};
  }

  [[nodiscard]] Outcome OutcomeOf(const HttpAnswer& answer, Time now) const override {
    Outcome outcome = UsualOutcome(answer, now);
    // The body's wait is exact, and the header's is rounded up.
    const Duration exact = WaitOf(TextIn(answer.body, "/retry_after"));
    if (answer.status == 429 && exact > 0s) outcome.wait = exact;
    if (answer.Header("x-ratelimit-remaining") == "0") {
      outcome.wait = std::max(outcome.wait, WaitOf(answer.Header("x-ratelimit-reset-after")));
    }
    return outcome;
  }

 private:
  std::string url_;
  std::string mention_;
};

}  // namespace

ReceiverType Type() {
  return {.name = "discord",
          .keys = {{"mention", takes::Text(),
                    "Whom to mention from `loud` up: `<@USER_ID>`, `<@&ROLE_ID>`, `@here` or "
                    "`@everyone`."}},
          .secret_keys = {ConfigKey{"url", takes::Url(), "The webhook's URL."}.Required()},
          .read = ReadInto<Discord>,
          .from_environment = {{"admin", {{"url", "DISCORD_ADMIN_WEBHOOK_URL"}}}}};
}

}  // namespace heartwatch::discord
