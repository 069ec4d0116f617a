#include "evaluator/base/json.h"
#include "evaluator/base/json_text.h"
#include "evaluator/base/url.h"
#include "evaluator/notify/message.h"
#include "evaluator/receivers/type.h"

namespace heartwatch::pushover {
namespace {

constexpr std::string_view kApi = "https://api.pushover.net";
constexpr size_t kMaxMessage = 1024;
constexpr size_t kMaxUrl = 512;
constexpr Duration kShortestRetry = 5s;
constexpr Duration kUsualRetry = 60s;
constexpr Duration kUsualExpiry = 50min;

// After these, Pushover goes quiet whatever `expire` says.
constexpr int64_t kMostRepeats = 50;

// Priority 0 is silent in quiet hours, which is right for a recovery and wrong for a page.
// Priority -1 is always silent.
int Priority(const Delivery& delivery) {
  if (delivery.urgency == Urgency::kEmergency) return 2;
  const News news = NewsOf(delivery);
  if (news == News::kPage) return 1;
  return news == News::kRecovery ? 0 : -1;
}

class Pushover : public HttpTransport {
 public:
  explicit Pushover(const Fields& keys)
      : api_(ApiUrl(keys, kApi)),
        token_(keys.RequireSecret("token").NonEmptyText()),
        user_(keys.RequireSecret("user").NonEmptyText()) {
    if (const auto node = keys.Find("sound")) sound_ = node->NonEmptyText();
    if (const auto node = keys.Find("retry")) retry_ = node->AsDuration(30s);
    if (const auto node = keys.Find("expire")) {
      expire_ = node->AsDuration(1s);
      if (expire_ > 3h) node->Fail("Pushover allows at most 3h");
    }
  }

  [[nodiscard]] std::vector<HttpRequest> Requests(const Delivery& delivery, const Links& links,
                                                  Time /*now*/) const override {
    Json body{{"token", token_}};
    const std::string messages = Endpoint(api_, "/1/messages.json");
    if (delivery.first().notice == Notice::kCancel) {
      const std::string path = "receipts/cancel_by_tag/" + delivery.first().handle + ".json";
      return {PostJson(Replace(messages, "messages.json", path), Dump(body))};
    }
    if (delivery.first().notice == Notice::kFollow) {
      const std::string path = "receipts/" + PercentEncode(delivery.first().handle) + ".json";
      const std::string url =
          Replace(messages, "messages.json", path) + "?token=" + PercentEncode(token_);
      return {{.method = "GET", .url = url, .headers = {}, .body = ""}};
    }
    body["user"] = user_;
    body["title"] = MessageTitle(delivery);
    body["priority"] = Priority(delivery);
    if (delivery.urgency == Urgency::kEmergency) {
      body["retry"] = std::max(retry_ / 1s, (expire_ / 1s + kMostRepeats - 1) / kMostRepeats);
      body["expire"] = expire_ / 1s;
      body["tags"] = EmergencyTag(delivery);
      body["sound"] = "siren";
    }
    if (!sound_.empty() && Priority(delivery) > 0) body["sound"] = sound_;

    // There is one field for a link, and any other goes into the text.
    const std::string ack = links.Acknowledge(delivery);
    const std::string status = links.StatusPage(delivery);
    const std::string url = ack.empty() ? status : ack;
    const bool has_the_field = ack.empty() && status.size() <= kMaxUrl;
    body["message"] =
        MessageText(delivery, {Dialect::kPlain, kMaxMessage, "", "", has_the_field ? "" : status});
    if (!url.empty() && url.size() <= kMaxUrl) {
      body["url"] = url;
      body["url_title"] = ack.empty() ? "Open heartwatch" : "Acknowledge";
    }
    return {PostJson(messages, Dump(body))};
  }

  // Every 4xx is final. Even 429 is, as it means that the month's quota is spent.
  [[nodiscard]] Outcome OutcomeOf(const HttpAnswer& answer, Time now) const override {
    Outcome outcome = UsualOutcome(answer, now);
    const std::string status = TextIn(answer.body, "/status");
    if (answer.status / 100 == 4) return {Result::kRefused, outcome.answer, 0s, ""};
    if (answer.ok() && status != "1") {
      outcome.result = status.empty() ? Result::kRetry : Result::kRefused;
      outcome.answer += ": " + answer.body;
    }
    // It reports success even when the user has no phone to send to.
    const std::string info = TextIn(answer.body, "/info");
    if (answer.ok() && Lower(info).find("no active devices") != std::string::npos) {
      return {Result::kRefused, outcome.answer + ": " + info, 0s, ""};
    }
    outcome.receipt = Head(TextIn(answer.body, "/receipt"), kMaxUrl);
    outcome.expired = TextIn(answer.body, "/expired") == "1";
    // `acknowledged_by` is the user's key, which is a secret.
    if (TextIn(answer.body, "/acknowledged") == "1") {
      outcome.acknowledged_by =
          Shorten(OneLine(TextIn(answer.body, "/acknowledged_by_device")), 50);
    }
    if (outcome.result == Result::kRetry)
      outcome.wait = std::max(outcome.wait, kShortestRetry + 1ms);
    return outcome;
  }

 private:
  std::string api_;
  std::string token_;
  std::string user_;
  std::string sound_;
  Duration retry_ = kUsualRetry;
  Duration expire_ = kUsualExpiry;
};

}  // namespace

ReceiverType Type() {
  return {
      .name = "pushover",
      .keys = {{"sound", takes::Text(), "The name of the sound that a page makes."},
               ConfigKey{
                   "retry", takes::Length(),
                   "How often the siren of an `emergency` repeats. It must be at least `30s`."}
                   .Default(kUsualRetry),
               ConfigKey{"expire", takes::Length(),
                         "How long the siren goes on. It can be at most `3h`."}
                   .Default(kUsualExpiry),
               ApiUrlKey(kApi)},
      .secret_keys = {ConfigKey{"token", takes::Text(), "The application's token."}.Required(),
                      ConfigKey{"user", takes::Text(), "The key of the user or the group to page."}
                          .Required()},
      .can = {.cancels = true},
      .read = ReadInto<Pushover>,
      .from_environment = {{"pushover", {{"user", "PUSHOVER_USER"}, {"token", "PUSHOVER_TOKEN"}}}}};
}

}  // namespace heartwatch::pushover
