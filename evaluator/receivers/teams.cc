#include "evaluator/base/json.h"
#include "evaluator/notify/message.h"
#include "evaluator/receivers/type.h"

namespace heartwatch::teams {
namespace {

// A card over 28 kB is lost after the 202, and Teams may write six bytes for one of ours.
constexpr size_t kMaxText = 3000;

constexpr Duration kPace = 251ms;  // Four requests a second.

// The flow's bot posts 25 times in 300 s, and drops the rest after their 202. This comes to 23.
constexpr Quota kQuota{.at_once = 9, .then_every = 21s};

// A flow that is not triggered for 90 days can be turned off.
constexpr Duration kKeepAliveEvery = 30 * 24h;

// A TextBlock would read its text as Markdown, and has no escapes.
Json Paragraph(Json run) {
  run["type"] = "TextRun";
  return {{"type", "RichTextBlock"}, {"inlines", Json::array({std::move(run)})}};
}

Json Card(const Delivery& delivery, const Links& links) {
  const std::string title = Markup(Dialect::kChat).Text(MessageTitle(delivery));
  const Json heading{{"text", title},
                     {"weight", "Bolder"},
                     {"size", "Medium"},
                     {"color", NewsOf(delivery) == News::kPage ? "Attention" : "Good"}};
  const Json text{{"text", MessageText(delivery, {Dialect::kChat, kMaxText, "", ""})}};
  Json card{{"$schema", "http://adaptivecards.io/schemas/adaptive-card.json"},
            {"type", "AdaptiveCard"},
            {"version", "1.2"},
            {"fallbackText", title},
            {"msteams", {{"width", "full"}}},
            {"body", Json::array({Paragraph(heading), Paragraph(text)})}};
  for (const auto& [label, url] : {std::pair{"Acknowledge", links.Acknowledge(delivery)},
                                   {"Open heartwatch", links.StatusPage(delivery)}}) {
    if (url.empty()) continue;
    card["actions"].push_back({{"type", "Action.OpenUrl"}, {"title", label}, {"url", url}});
  }
  return card;
}

class Teams : public HttpTransport {
 public:
  explicit Teams(const Fields& keys) : url_(keys.RequireSecret("url").Url()) {}

  [[nodiscard]] std::vector<HttpRequest> Requests(const Delivery& delivery, const Links& links,
                                                  Time /*now*/) const override {
    const Json attachment{{"contentType", "application/vnd.microsoft.card.adaptive"},
                          {"contentUrl", nullptr},
                          {"content", Card(delivery, links)}};
    return {
        PostJson(url_, Dump({{"type", "message"}, {"attachments", Json::array({attachment})}}))};
  }

  // The URL of an old connector reports its failures in a 200.
  [[nodiscard]] Outcome OutcomeOf(const HttpAnswer& answer, Time now) const override {
    Outcome outcome = UsualOutcome(answer, now);
    if (answer.ok() && answer.body.find("returned HTTP error") != std::string::npos) {
      return {Result::kRetry, outcome.answer + ": " + answer.body, 0s, ""};
    }
    return outcome;
  }

 private:
  std::string url_;
};

}  // namespace

ReceiverType Type() {
  return {.name = "teams",
          .secret_keys = {ConfigKey{"url", takes::Url(),
                                    "The URL of the workflow that receives the cards."}
                              .Required()},
          .can = {.pace = kPace, .quota = kQuota},
          .test_every = kKeepAliveEvery,
          .read = ReadInto<Teams>};
}

}  // namespace heartwatch::teams
