#pragma once

#include <vector>

#include "evaluator/notify/exchange.h"
#include "evaluator/notify/links.h"
#include "evaluator/outbox/notification.h"

namespace heartwatch {

// A receiver type is two pure functions. Retries, order and digests are the outbox's business.
struct Protocol {
  // Usually one request. A delivery counts as taken if any of them is.
  std::vector<HttpRequest> (*requests)(const Delivery& delivery, const Links& links, Time now);
  Outcome (*outcome)(const HttpAnswer& answer, Time now);
};

extern const Protocol kDiscord;
extern const Protocol kSlack;
extern const Protocol kPushover;
extern const Protocol kNtfy;
extern const Protocol kWebhook;
extern const Protocol kPagerDuty;
extern const Protocol kAlertmanager;
extern const Protocol kGitHub;

// Not for `directory`, which speaks no HTTP.
const Protocol& ProtocolOf(ReceiverType type);

// `path` at `base`, which may already end in the start of it: both "https://slack.com" and
// "https://slack.com/api" are natural things to write.
std::string Endpoint(std::string_view base, std::string_view path);

HttpRequest PostJson(std::string url, std::string body);

// What most services mean: 2xx is taken; no answer, 408, 425, 429 and 5xx are worth another try,
// after any Retry-After; the rest is refused.
Outcome UsualOutcome(const HttpAnswer& answer, Time now);

bool OnlyRecoveries(const Delivery& delivery);

// A wait that a service gave in seconds, or zero.
Duration WaitOf(std::string_view seconds);

}  // namespace heartwatch
