#include "evaluator/base/json.h"
#include "evaluator/base/json_text.h"
#include "evaluator/notify/message.h"
#include "evaluator/notify/protocol.h"

namespace heartwatch::pushover {
namespace {

constexpr size_t kMaxMessage = 1024;
constexpr size_t kMaxUrl = 512;
constexpr Duration kShortestRetry = 5s;

// Priority 0 is silent in quiet hours, which is right for a recovery and wrong for a page.
int Priority(const Delivery& delivery) {
  if (delivery.urgency == Urgency::kEmergency) return 2;
  return OnlyRecoveries(delivery) ? 0 : 1;
}

std::vector<HttpRequest> Requests(const Delivery& delivery, const Links& links, Time /*now*/) {
  const Receiver& receiver = *delivery.receiver;
  const std::string api = receiver.api_url.empty() ? "https://api.pushover.net" : receiver.api_url;
  Json body{{"token", receiver.token}};
  const std::string messages = Endpoint(api, "/1/messages.json");
  if (delivery.first().notice == Notice::kCancel) {
    const std::string path = "receipts/cancel_by_tag/" + delivery.first().handle + ".json";
    return {PostJson(Replace(messages, "messages.json", path), Dump(body))};
  }
  body["user"] = receiver.user;
  body["title"] = MessageTitle(delivery);
  body["message"] = MessageText(delivery, {Dialect::kPlain, kMaxMessage, "", ""});
  body["priority"] = Priority(delivery);
  if (delivery.urgency == Urgency::kEmergency) {
    body["retry"] = receiver.retry / 1s;
    body["expire"] = receiver.expire / 1s;
    body["tags"] = EmergencyTag(delivery);
    body["sound"] = "siren";
  }
  if (!receiver.sound.empty() && Priority(delivery) > 0) body["sound"] = receiver.sound;

  const std::string ack = links.Acknowledge(delivery);
  const std::string url = ack.empty() ? links.StatusPage(delivery) : ack;
  if (!url.empty() && url.size() <= kMaxUrl) {
    body["url"] = url;
    body["url_title"] = ack.empty() ? "Open heartwatch" : "Acknowledge";
  }
  return {PostJson(messages, Dump(body))};
}

// Every 4xx is final. Even 429 is, as it means that the month's quota is spent.
Outcome OutcomeOf(const HttpAnswer& answer, Time now) {
  Outcome outcome = UsualOutcome(answer, now);
  const std::string status = TextIn(answer.body, "/status");
  if (answer.status / 100 == 4) return {Result::kRefused, outcome.answer, 0s, ""};
  if (answer.ok() && status != "1") {
    outcome.result = status.empty() ? Result::kRetry : Result::kRefused;
    outcome.answer += ": " + answer.body;
  }
  if (outcome.result == Result::kRetry) outcome.wait = std::max(outcome.wait, kShortestRetry + 1ms);
  return outcome;
}

}  // namespace

}  // namespace heartwatch::pushover

const heartwatch::Protocol heartwatch::kPushover{pushover::Requests, pushover::OutcomeOf};
