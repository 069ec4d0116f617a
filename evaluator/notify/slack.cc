#include "evaluator/base/json.h"
#include "evaluator/base/json_text.h"
#include "evaluator/notify/message.h"
#include "evaluator/notify/protocol.h"

namespace heartwatch::slack {
namespace {

constexpr size_t kMaxText = 4000;
constexpr Duration kPacePerChannel = 1s;

constexpr std::array<std::string_view, 6> kPassingErrors{"ratelimited",     "rate_limited",
                                                         "request_timeout", "service_unavailable",
                                                         "fatal_error",     "internal_error"};

std::vector<HttpRequest> Requests(const Delivery& delivery, const Links& links, Time /*now*/) {
  const Receiver& receiver = *delivery.receiver;
  const MessageStyle style{Dialect::kSlack, kMaxText, receiver.mention,
                           links.Acknowledge(delivery)};
  Json body{
      {"text", MessageText(delivery, style)}, {"unfurl_links", false}, {"unfurl_media", false}};
  if (!receiver.url.empty()) return {PostJson(receiver.url, Dump(body))};

  // A user's id as the channel makes it a direct message.
  body["channel"] = receiver.channel;
  const std::string api = receiver.api_url.empty() ? "https://slack.com" : receiver.api_url;
  HttpRequest request = PostJson(Endpoint(api, "/api/chat.postMessage"), Dump(body));
  request.headers = {"Content-Type: application/json; charset=utf-8",
                     "Authorization: Bearer " + receiver.token};
  return {request};
}

// The Web API reports its errors in a 200.
Outcome OutcomeOf(const HttpAnswer& answer, Time now) {
  Outcome outcome = UsualOutcome(answer, now);
  const std::string ok = TextIn(answer.body, "/ok");
  if (answer.ok() && ok == "false") {
    const std::string error = TextIn(answer.body, "/error");
    outcome.result = Contains(kPassingErrors, error) ? Result::kRetry : Result::kRefused;
    outcome.answer += ": " + error;
    outcome.wait = WaitOf(answer.Header("retry-after"));
  } else if (answer.ok() && ok != "true" && Trim(answer.body) != "ok") {
    outcome = {Result::kRetry, outcome.answer + ", but not Slack's ok: " + answer.body, 0s, ""};
  }
  outcome.wait = std::max(outcome.wait, kPacePerChannel + 1ms);
  return outcome;
}

}  // namespace

}  // namespace heartwatch::slack

const heartwatch::Protocol heartwatch::kSlack{slack::Requests, slack::OutcomeOf};
