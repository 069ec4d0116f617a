#include "evaluator/base/json.h"
#include "evaluator/base/json_text.h"
#include "evaluator/base/url.h"
#include "evaluator/notify/message.h"
#include "evaluator/receivers/type.h"

namespace heartwatch::ntfy {
namespace {

// Firebase trims at about 4000 bytes in all, and escaping for JSON must stay under 8 kB.
constexpr size_t kMaxMessage = 2800;
constexpr Duration kRefillTime = 5s;
constexpr Duration kQuotaWait = 15min;
constexpr std::string_view kDailyQuotaCode = "42908";

// Below 3 there is no sound.
int Priority(const Delivery& delivery) {
  const News news = NewsOf(delivery);
  if (news == News::kPage) return delivery.urgency >= Urgency::kLoud ? 5 : 4;
  return news == News::kRecovery ? 3 : 2;
}

class Ntfy : public HttpTransport {
 public:
  explicit Ntfy(const Fields& keys) : token_(OptionalSecret(keys, "token")) {
    const Node node = keys.RequireSecret("url");
    Url url = *ParseUrl(node.Url());
    url.path = Matching(node, WithoutTrailingSlash(url.path), ".*/[-_A-Za-z0-9]{1,64}",
                        "must end in the topic: 1 to 64 letters, digits, '-' or '_'");
    topic_ = Split(url.path, '/').back();
    url.path.resize(url.path.size() - topic_.size());
    root_ = url.Text();
  }

  [[nodiscard]] std::vector<HttpRequest> Requests(const Delivery& delivery, const Links& links,
                                                  Time /*now*/) const override {
    // JSON goes to the server's root: at the topic's own URL it would become the message.
    Json body{{"topic", topic_},
              // ntfy decodes `=?...?=` in a title. A zero-width space stops that.
              {"title", Replace(MessageTitle(delivery), "=?", "=\u200B?")},
              {"message", MessageText(delivery, {Dialect::kPlain, kMaxMessage, "", ""})},
              {"priority", Priority(delivery)}};
    if (const std::string page = links.StatusPage(delivery); !page.empty()) body["click"] = page;
    if (const std::string ack = links.Acknowledge(delivery); !ack.empty()) {
      body["actions"].push_back({{"action", "http"},
                                 {"label", "Acknowledge"},
                                 {"url", ack},
                                 {"method", "POST"},
                                 {"clear", true}});
    }
    HttpRequest request = PostJson(root_, Dump(body));
    if (!token_.empty()) request.headers.push_back("Authorization: Bearer " + token_);
    return {request};
  }

  // ntfy does not say how long to wait.
  [[nodiscard]] Outcome OutcomeOf(const HttpAnswer& answer, Time now) const override {
    Outcome outcome = UsualOutcome(answer, now);
    if (answer.status == 429 && outcome.wait == 0s) {
      const bool quota = TextIn(answer.body, "/code") == kDailyQuotaCode;
      outcome.wait = quota ? kQuotaWait : kRefillTime;
    }
    return outcome;
  }

 private:
  std::string root_;
  std::string topic_;
  std::string token_;
};

}  // namespace

ReceiverType Type() {
  return {.name = "ntfy",
          .secret_keys = {ConfigKey{"url", takes::Url(),
                                    "The server's address, with the topic at its end."}
                              .Required(),
                          {"token", takes::Text(), "An access token, if the topic needs one."}},
          .read = ReadInto<Ntfy>,
          .from_environment = {{"ntfy", {{"url", "NTFY_URL"}}}}};
}

}  // namespace heartwatch::ntfy
