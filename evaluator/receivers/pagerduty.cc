#include <fmt/core.h>

#include "evaluator/base/json.h"
#include "evaluator/notify/message.h"
#include "evaluator/receivers/type.h"

namespace heartwatch::pagerduty {
namespace {

constexpr std::string_view kApi = "https://events.pagerduty.com";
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
                                   {"Open heartwatch", links.StatusPage(delivery)},
                                   {"Acknowledge in heartwatch", links.Acknowledge(delivery)}}) {
    if (!href.empty()) body["links"].push_back({{"href", href}, {"text", text}});
  }
}

class PagerDuty : public HttpTransport {
 public:
  explicit PagerDuty(const Fields& keys)
      : api_(ApiUrl(keys, kApi)), routing_key_(keys.RequireSecret("routing_key").NonEmptyText()) {}

  [[nodiscard]] std::vector<HttpRequest> Requests(const Delivery& delivery, const Links& links,
                                                  Time /*now*/) const override {
    const Notification& notification = delivery.first();
    std::string_view action = "trigger";
    if (notification.notice == Notice::kAcknowledged) action = "acknowledge";
    // Any trigger could ring, so a quiet test resolves an alert that was never raised.
    if (notification.notice == Notice::kRecovered || notification.quiet) action = "resolve";

    // One key for each incident: a new failure must never join an old, acknowledged alert.
    Json body{{"routing_key", routing_key_},
              {"event_action", action},
              {"dedup_key", fmt::format("heartwatch/{}/{}-{}", notification.event.agent,
                                        UnixMillis(notification.since), notification.incident)}};
    if (action == "trigger") AddTrigger(delivery, links, body);
    return {PostJson(Endpoint(api_, "/v2/enqueue"), Dump(body))};
  }

  [[nodiscard]] Outcome OutcomeOf(const HttpAnswer& answer, Time now) const override {
    Outcome outcome = UsualOutcome(answer, now);
    if (answer.status == 429 && outcome.wait == 0s) outcome.wait = kThrottleWait;
    return outcome;
  }

 private:
  std::string api_;
  std::string routing_key_;
};

}  // namespace

ReceiverType Type() {
  return {.name = "pagerduty",
          .keys = {ApiUrlKey(kApi)},
          .secret_keys = {ConfigKey{"routing_key", takes::Text(),
                                    "The integration key of the PagerDuty service."}
                              .Required()},
          .can = {.audience = Audience::kMachine, .acknowledges = true},
          .read = ReadInto<PagerDuty>};
}

}  // namespace heartwatch::pagerduty
