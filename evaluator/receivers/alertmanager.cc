#include "evaluator/base/json.h"
#include "evaluator/base/url.h"
#include "evaluator/notify/message.h"
#include "evaluator/receivers/type.h"

namespace heartwatch::alertmanager {
namespace {

// Four refreshes, as Prometheus allows.
constexpr Duration kLifetime = 4min;

// A resolved alert must have ended on Alertmanager's clock, which may be behind ours.
constexpr Duration kClockSlack = 1min;

// A cluster's slowest member should not hold up the next page for long.
constexpr Duration kTimeout = 5s;

Json Alert(const Notification& notification, const Links& links, Time now) {
  const Markup plain(Dialect::kPlain);
  const bool test = notification.notice == Notice::kTest;
  Json labels{{"alertname", test ? "HeartwatchTest" : "AgentDown"},
              {"agent", notification.event.agent},
              {"severity", "critical"}};
  for (const auto& [name, value] : notification.labels) labels[name] = value;

  Json annotations{{"reason", Name(notification.evidence.reason)},
                   {"summary", Headline(notification, plain)}};
  for (const auto& [name, value] : {std::pair{"description", Hint(notification, plain)},
                                    {"agent_name", notification.settings->name},
                                    {"agent_description", notification.settings->description},
                                    {"message", notification.evidence.message},
                                    {"output", notification.evidence.output},
                                    {"runbook_url", RunbookUrl(notification)}}) {
    if (!value.empty()) annotations[name] = value;
  }
  // A quiet test is over before it arrives, and so is passed on to nobody.
  const Time starts = std::min(notification.since, notification.quiet ? now - kClockSlack : now);
  const bool resolved = notification.event.EndsIncident() || notification.quiet;
  const Time ends = resolved ? std::max(now - kClockSlack, starts + 1ms) : now + kLifetime;
  Json alert{{"labels", std::move(labels)},
             {"annotations", std::move(annotations)},
             {"startsAt", FormatTime(starts)},
             {"endsAt", FormatTime(ends)}};
  if (!links.external_url.empty())
    alert["generatorURL"] = links.AgentPage(notification.event.agent);
  return alert;
}

class Alertmanager : public HttpTransport {
 public:
  explicit Alertmanager(const Fields& keys) {
    const Node node = keys.RequireSecret("urls");
    for (const Node& item : node.Items()) {
      const std::string text = item.Text();
      for (const std::string_view line : Split(Trim(text), '\n')) {
        urls_.push_back(WithoutTrailingSlash(item.Literal(line).Url()));
      }
    }
    if (urls_.empty()) node.Fail("must not be empty");
  }

  // The members of a cluster do not share alerts, so each gets its own copy.
  [[nodiscard]] std::vector<HttpRequest> Requests(const Delivery& delivery, const Links& links,
                                                  Time now) const override {
    Json alerts = Json::array();
    for (const PackedNotification& member : delivery.members)
      alerts.push_back(Alert(*member, links, now));
    std::vector<HttpRequest> requests;
    for (const std::string& url : urls_) {
      requests.push_back(PostJson(Endpoint(url, "/api/v2/alerts"), Dump(alerts)));
      requests.back().timeout = kTimeout;
    }
    return requests;
  }

 private:
  std::vector<std::string> urls_;
};

}  // namespace

ReceiverType Type() {
  return {.name = "alertmanager",
          .secret_keys = {ConfigKey{
              "urls", takes::Url().List(),
              "The address of each Alertmanager. `urls_file` has one on each line."}
                              .Required()},
          .can = {.audience = Audience::kMachine, .batch = 500, .refreshes = true},
          .read = ReadInto<Alertmanager>};
}

}  // namespace heartwatch::alertmanager
