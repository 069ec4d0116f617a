#include <fmt/core.h>

#include "evaluator/base/json.h"
#include "evaluator/notify/message.h"
#include "evaluator/notify/protocol.h"

namespace heartwatch::pagerduty {
namespace {

constexpr size_t kMaxSummary = 1024;
constexpr size_t kMaxDetails = 16'000;
constexpr Duration kThrottleWait = 30s;

void AddTrigger(const Delivery& delivery, const Links& links, Json& body) {
  const Notification& page = delivery.first();
  body["payload"] = {
      {"summary", Shorten(Headline(page, Markup(Dialect::kPlain)), kMaxSummary)},
      {"source", page.event.agent},
      {"severity", page.notice == Notice::kTest ? "info" : "critical"},
      {"timestamp", FormatTime(page.since)},
      {"class", Name(page.evidence.reason)},
      {"custom_details",
       {{"text", MessageText(delivery, {Dialect::kPlain, kMaxDetails, "", ""})},
        {"urgency", Name(page.urgency)},
        {"labels", page.labels}}},
  };
  body["client"] = "heartwatch";
  for (const auto& [text, href] : {std::pair{"Runbook", RunbookUrl(page)},
                                   {"Acknowledge in heartwatch", links.Acknowledge(delivery)}}) {
    if (!href.empty()) body["links"].push_back({{"href", href}, {"text", text}});
  }
}

std::vector<HttpRequest> Requests(const Delivery& delivery, const Links& links, Time /*now*/) {
  const Receiver& receiver = *delivery.receiver;
  const Notification& notification = delivery.first();
  std::string_view action = "trigger";
  if (notification.notice == Notice::kAcknowledged) action = "acknowledge";
  if (notification.notice == Notice::kRecovered) action = "resolve";

  // One key for each incident: a new failure must never join an old, acknowledged alert.
  Json body{{"routing_key", receiver.routing_key},
            {"event_action", action},
            {"dedup_key", fmt::format("heartwatch/{}/{}-{}", notification.event.agent,
                                      UnixMillis(notification.since), notification.incident)}};
  if (action == "trigger") AddTrigger(delivery, links, body);
  const std::string api =
      receiver.api_url.empty() ? "https://events.pagerduty.com" : receiver.api_url;
  return {PostJson(Endpoint(api, "/v2/enqueue"), Dump(body))};
}

Outcome OutcomeOf(const HttpAnswer& answer, Time now) {
  Outcome outcome = UsualOutcome(answer, now);
  if (answer.status == 429 && outcome.wait == 0s) outcome.wait = kThrottleWait;
  return outcome;
}

}  // namespace

}  // namespace heartwatch::pagerduty

const heartwatch::Protocol heartwatch::kPagerDuty{pagerduty::Requests, pagerduty::OutcomeOf};
