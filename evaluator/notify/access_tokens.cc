#include "evaluator/notify/access_tokens.h"

#include <fmt/core.h>

#include "evaluator/base/json_text.h"
#include "evaluator/base/url.h"
#include "evaluator/notify/http_client.h"
#include "evaluator/notify/transport.h"

namespace heartwatch {
namespace {

// Longer than a mail can take.
constexpr Duration kRenewedBeforeExpiry = 5min;

}  // namespace

std::variant<AccessTokens::Token, Outcome> AccessTokens::Get(const std::string& authorities,
                                                             Time wall) {
  const std::scoped_lock lock(mutex_);
  if (wall < kept_until_) return Token{kept_, true};
  const HttpAnswer answer = HttpClient().Fetch(
      {.url = client_.token_url,
       .headers = {"Content-Type: application/x-www-form-urlencoded"},
       .body = fmt::format("grant_type=client_credentials&client_id={}&client_secret={}&scope={}",
                           PercentEncode(client_.id), PercentEncode(client_.secret),
                           PercentEncode(client_.scope)),
       .authorities = authorities});
  kept_ = answer.ok() ? OneLine(TextIn(answer.body, "/access_token")) : "";
  if (!kept_.empty()) {
    kept_until_ = wall + WaitOf(TextIn(answer.body, "/expires_in")) - kRenewedBeforeExpiry;
    return Token{kept_, false};
  }
  const Outcome usual = UsualOutcome(answer, wall);
  const std::string why = TextIn(answer.body, "/error_description");
  return Outcome{answer.ok() ? Result::kRetry : usual.result,
                 "no access token from token_url: " + (why.empty() ? usual.answer : why),
                 usual.wait, ""};
}

void AccessTokens::Forget() {
  const std::scoped_lock lock(mutex_);
  kept_until_ = Time();
}

}  // namespace heartwatch
