#include <fmt/core.h>

#include "evaluator/base/crypto.h"
#include "evaluator/base/json.h"
#include "evaluator/notify/message.h"
#include "evaluator/notify/protocol.h"

namespace heartwatch::webhook {
namespace {

constexpr size_t kMaxText = 16'000;

std::vector<HttpRequest> Requests(const Delivery& delivery, const Links& links, Time /*now*/) {
  const Receiver& receiver = *delivery.receiver;
  const Notification& notification = delivery.first();
  const std::string ack = links.Acknowledge(delivery);
  Json body = Json::parse(EventJson(notification.event));
  body["notification"] = Name(notification.notice);
  body["urgency"] = Name(notification.urgency);
  body["text"] = MessageText(delivery, {Dialect::kMarkdown, kMaxText, "", ack});
  body["incident"] = notification.incident;
  if (!notification.labels.empty()) body["labels"] = notification.labels;
  if (!ack.empty()) body["ackUrl"] = ack;
  if (notification.notice == Notice::kTest) body["type"] = "TEST";

  HttpRequest request = PostJson(receiver.url, Dump(body));
  for (const auto& [name, value] : receiver.headers) {
    if (Lower(name) == "content-type") request.headers.erase(request.headers.begin());
    request.headers.push_back(fmt::format("{}: {}", name, value));
  }
  // Ids alone could repeat after a backup is restored.
  request.headers.push_back(
      fmt::format("Idempotency-Key: {}-{}", UnixMillis(notification.queued_at), notification.id));
  if (!receiver.secret.empty()) {
    request.headers.push_back("X-Heartwatch-Signature: sha256=" +
                              HmacSha256Hex(receiver.secret, request.body));
  }
  return {request};
}

}  // namespace

}  // namespace heartwatch::webhook

const heartwatch::Protocol heartwatch::kWebhook{webhook::Requests, UsualOutcome};
