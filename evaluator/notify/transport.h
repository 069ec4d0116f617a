#pragma once

#include <vector>

#include "evaluator/notify/exchange.h"
#include "evaluator/notify/links.h"
#include "evaluator/outbox/notification.h"

namespace heartwatch {

// A service that speaks HTTP is two pure functions. Retries, order and digests are the outbox's
// business.
class HttpTransport {
 public:
  virtual ~HttpTransport() = default;

  // Usually one request. A delivery counts as taken if any of them is.
  [[nodiscard]] virtual std::vector<HttpRequest> Requests(const Delivery& delivery,
                                                          const Links& links, Time now) const = 0;

  // UsualOutcome, unless the service has ways of its own.
  [[nodiscard]] virtual Outcome OutcomeOf(const HttpAnswer& answer, Time now) const;
};

// Any other service. Each delivery gets a thread, so one that hangs holds up no other receiver.
class BlockingTransport {
 public:
  virtual ~BlockingTransport() = default;

  [[nodiscard]] virtual Outcome Carry(const Delivery& delivery, const Links& links,
                                      Time now) const = 0;
};

// `path` at `base`, which may already end in the start of it: both "https://slack.com" and
// "https://slack.com/api" are natural things to write.
std::string Endpoint(std::string_view base, std::string_view path);

HttpRequest PostJson(std::string url, std::string body);

// What most services mean: 2xx is taken; no answer, 408, 425, 429 and 5xx are worth another try,
// after any Retry-After; the rest is refused.
Outcome UsualOutcome(const HttpAnswer& answer, Time now);

// The most important thing in a message, which decides how it sounds. A test sounds like a page,
// unless it is quiet.
enum class News : uint8_t { kQuiet, kRecovery, kPage };
News NewsOf(const Delivery& delivery);

// The same on each retry of a message, and on no other message.
std::string MessageId(const Delivery& delivery);

// A wait that a service gave in seconds, or zero.
Duration WaitOf(std::string_view seconds);

}  // namespace heartwatch
