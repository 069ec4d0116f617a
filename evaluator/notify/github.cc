#include <fmt/core.h>

#include "evaluator/base/json.h"
#include "evaluator/base/json_text.h"
#include "evaluator/notify/message.h"
#include "evaluator/notify/protocol.h"
#include "evaluator/notify/ticket.h"

namespace heartwatch::github {
namespace {

constexpr Duration kThrottleWait = 1min;

// A recovery is a comment, and the issue stays open for a person to close.
std::vector<HttpRequest> Requests(const Delivery& delivery, const Links& /*links*/, Time /*now*/) {
  const Receiver& receiver = *delivery.receiver;
  const std::vector<std::string_view> issue = Split(delivery.first().handle, '#');
  Json body{{"body", TicketBody(delivery)}};
  std::string path = fmt::format("/repos/{}/issues", receiver.repo);
  if (delivery.first().notice == Notice::kRecovered && issue.size() == 2) {
    path = fmt::format("/repos/{}/issues/{}/comments", issue[0], issue[1]);
  } else {
    body["title"] = MessageTitle(delivery);
  }
  const std::string api = receiver.api_url.empty() ? "https://api.github.com" : receiver.api_url;
  HttpRequest request = PostJson(api + path, Dump(body));
  request.headers.insert(request.headers.end(), {"Authorization: Bearer " + receiver.token,
                                                 "Accept: application/vnd.github+json",
                                                 "X-GitHub-Api-Version: 2022-11-28"});
  request.follow_redirects = true;
  request.max_answer_bytes = 1 << 20;  // The answer repeats the issue.
  return {request};
}

// GitHub throttles with 403 as well as 429.
Outcome OutcomeOf(const HttpAnswer& answer, Time now) {
  Outcome outcome = UsualOutcome(answer, now);
  if (answer.ok()) outcome.handle = TextIn(answer.body, "/number");
  if (answer.status != 403 && answer.status != 429) return outcome;

  Duration wait = WaitOf(answer.Header("retry-after"));
  if (wait == 0s && answer.Header("x-ratelimit-remaining") == "0") {
    const std::optional<Timestamp> reset = ParseTimestamp(answer.Header("x-ratelimit-reset"));
    wait = reset ? std::max(reset->time - now, Duration{}) + 1s : kThrottleWait;
  }
  if (wait == 0s &&
      (answer.status == 429 || Lower(answer.body).find("rate limit") != std::string::npos)) {
    wait = kThrottleWait;
  }
  return wait > 0s ? Outcome{Result::kRetry, outcome.answer, wait, ""} : outcome;
}

}  // namespace

}  // namespace heartwatch::github

const heartwatch::Protocol heartwatch::kGitHub{github::Requests, github::OutcomeOf};
