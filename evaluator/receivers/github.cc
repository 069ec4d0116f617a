#include <fmt/core.h>

#include "evaluator/base/json.h"
#include "evaluator/base/json_text.h"
#include "evaluator/notify/message.h"
#include "evaluator/notify/ticket.h"
#include "evaluator/receivers/type.h"

namespace heartwatch::github {
namespace {

constexpr std::string_view kApi = "https://api.github.com";
constexpr Duration kThrottleWait = 1min;

class GitHub : public HttpTransport {
 public:
  explicit GitHub(const Fields& keys) : api_(ApiUrl(keys, kApi)) {
    const Node repo = keys.Require("repo");
    repo_ = Matching(repo, repo.NonEmptyText(), R"([-.\w]+/[-.\w]+)", "expected OWNER/NAME");
    token_ = keys.RequireSecret("token").NonEmptyText();
  }

  // Any later news is a comment, and the issue stays open for a person to close.
  [[nodiscard]] std::vector<HttpRequest> Requests(const Delivery& delivery, const Links& links,
                                                  Time /*now*/) const override {
    const std::string handle = delivery.first().handle;
    const std::vector<std::string_view> issue = Split(handle, '#');
    Json body{{"body", TicketBody(delivery, links)}};
    std::string path = fmt::format("/repos/{}/issues", repo_);
    if (NewsOf(delivery) != News::kPage && issue.size() == 2) {
      path = fmt::format("/repos/{}/issues/{}/comments", issue[0], issue[1]);
    } else {
      body["title"] = MessageTitle(delivery);
    }
    HttpRequest request = PostJson(api_ + path, Dump(body));
    if (delivery.first().quiet) request = {"GET", api_ + path + "?per_page=1", {}, ""};
    // No version is named. Each is retired in time, an Enterprise Server knows only some, and the
    // three fields used here are the same in all.
    request.headers.insert(request.headers.end(), {"Authorization: Bearer " + token_,
                                                   "Accept: application/vnd.github+json"});
    request.follow_redirects = true;
    request.max_answer_bytes = 1 << 20;  // The answer repeats the issue.
    return {request};
  }

  // GitHub throttles with 403 as well as 429.
  [[nodiscard]] Outcome OutcomeOf(const HttpAnswer& answer, Time now) const override {
    Outcome outcome = UsualOutcome(answer, now);
    // An issue's number means nothing in another repository, and a reload may name one.
    const std::string number = TextIn(answer.body, "/number");
    if (answer.ok() && !number.empty()) outcome.handle = repo_ + "#" + number;
    const bool throttled = answer.status == 403 || answer.status == 429;
    if (!throttled && !answer.ok()) return outcome;

    Duration wait = WaitOf(answer.Header("retry-after"));
    if (wait == 0s && answer.Header("x-ratelimit-remaining") == "0") {
      const std::optional<Timestamp> reset = ParseTimestamp(answer.Header("x-ratelimit-reset"));
      wait = reset ? std::max(reset->time - now, Duration{}) + 1s : kThrottleWait;
    }
    // A success may have been the last request of the hour's quota.
    if (!throttled) return {outcome.result, outcome.answer, wait, outcome.handle};
    if (wait == 0s &&
        (answer.status == 429 || Lower(answer.body).find("rate limit") != std::string::npos)) {
      wait = kThrottleWait;
    }
    return wait > 0s ? Outcome{Result::kRetry, outcome.answer, wait, ""} : outcome;
  }

 private:
  std::string api_;
  std::string repo_;
  std::string token_;
};

}  // namespace

ReceiverType Type() {
  return {.name = "github",
          .keys = {ConfigKey{"repo", takes::Text(),
                             "The repository in which issues are opened, as `OWNER/NAME`."}
                       .Required(),
                   ApiUrlKey(kApi)},
          .secret_keys =
              {ConfigKey{"token", takes::Text(), "A token that may write its issues."}.Required()},
          .can = {.audience = Audience::kTickets, .pace = 1s},
          .read = ReadInto<GitHub>};
}

}  // namespace heartwatch::github
