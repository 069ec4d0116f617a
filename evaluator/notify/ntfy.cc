#include "evaluator/base/json.h"
#include "evaluator/base/json_text.h"
#include "evaluator/base/url.h"
#include "evaluator/notify/message.h"
#include "evaluator/notify/protocol.h"

namespace heartwatch::ntfy {
namespace {

// Firebase trims at about 4000 bytes in all, and escaping for JSON must stay under 8 kB.
constexpr size_t kMaxMessage = 2800;
constexpr Duration kRefillTime = 5s;
constexpr Duration kQuotaWait = 15min;
constexpr std::string_view kDailyQuotaCode = "42908";

int Priority(const Delivery& delivery) {
  if (delivery.urgency >= Urgency::kLoud) return 5;
  return OnlyRecoveries(delivery) ? 3 : 4;
}

std::vector<HttpRequest> Requests(const Delivery& delivery, const Links& links, Time /*now*/) {
  // JSON goes to the server's root: at the topic's own URL it would become the message.
  Url url = *ParseUrl(delivery.receiver->url);
  const size_t topic_at = url.path.rfind('/') + 1;
  Json body{{"topic", url.path.substr(topic_at)},
            // ntfy decodes `=?...?=` in a title. A zero-width space stops that.
            {"title", Replace(MessageTitle(delivery), "=?", "=\u200B?")},
            {"message", MessageText(delivery, {Dialect::kPlain, kMaxMessage, "", ""})},
            {"priority", Priority(delivery)}};
  url.path.resize(topic_at);
  if (const std::string page = links.StatusPage(delivery); !page.empty()) body["click"] = page;
  if (const std::string ack = links.Acknowledge(delivery); !ack.empty()) {
    body["actions"].push_back({{"action", "http"},
                               {"label", "Acknowledge"},
                               {"url", ack},
                               {"method", "POST"},
                               {"clear", true}});
  }
  HttpRequest request = PostJson(url.Text(), Dump(body));
  const std::string& token = delivery.receiver->token;
  if (!token.empty()) request.headers.push_back("Authorization: Bearer " + token);
  return {request};
}

// ntfy does not say how long to wait.
Outcome OutcomeOf(const HttpAnswer& answer, Time now) {
  Outcome outcome = UsualOutcome(answer, now);
  if (answer.status == 429 && outcome.wait == 0s) {
    const bool quota = TextIn(answer.body, "/code") == kDailyQuotaCode;
    outcome.wait = quota ? kQuotaWait : kRefillTime;
  }
  return outcome;
}

}  // namespace

}  // namespace heartwatch::ntfy

const heartwatch::Protocol heartwatch::kNtfy{ntfy::Requests, ntfy::OutcomeOf};
