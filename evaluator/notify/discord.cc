#include "evaluator/base/json.h"
#include "evaluator/base/json_text.h"
#include "evaluator/base/url.h"
#include "evaluator/notify/message.h"
#include "evaluator/notify/protocol.h"

namespace heartwatch::discord {
namespace {

constexpr size_t kMaxContent = 2000;
constexpr int kSuppressEmbeds = 4;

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

std::vector<HttpRequest> Requests(const Delivery& delivery, const Links& links, Time /*now*/) {
  const std::string mention = delivery.urgency >= Urgency::kLoud ? delivery.receiver->mention : "";
  const MessageStyle style{Dialect::kMarkdown, kMaxContent, mention, links.Acknowledge(delivery)};
  HttpRequest request = PostJson(Address(delivery.receiver->url),
                                 Dump({{"content", MessageText(delivery, style)},
                                       {"allowed_mentions", AllowedMentions(mention)},
                                       {"flags", kSuppressEmbeds}}));
  request.headers.emplace_back(
      "User-Agent: DiscordBot (https://heartwatch.invalid, " HEARTWATCH_VERSION ")");
  return {request};
}

Outcome OutcomeOf(const HttpAnswer& answer, Time now) {
  Outcome outcome = UsualOutcome(answer, now);
  // The body's wait is exact, and the header's is rounded up.
  const Duration exact = WaitOf(TextIn(answer.body, "/retry_after"));
  if (answer.status == 429 && exact > 0s) outcome.wait = exact;
  if (answer.Header("x-ratelimit-remaining") == "0") {
    outcome.wait = std::max(outcome.wait, WaitOf(answer.Header("x-ratelimit-reset-after")));
  }
  return outcome;
}

}  // namespace

}  // namespace heartwatch::discord

const heartwatch::Protocol heartwatch::kDiscord{discord::Requests, discord::OutcomeOf};
