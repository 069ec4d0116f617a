#include "evaluator/notify/transport.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <cmath>

#include "evaluator/base/crypto.h"

namespace heartwatch {

Outcome HttpTransport::OutcomeOf(const HttpAnswer& answer, Time now) const {
  return UsualOutcome(answer, now);
}

std::string Endpoint(std::string_view base, std::string_view path) {
  const size_t path_at = std::min(base.find('/', base.find("//") + 2), base.size());
  for (size_t end = path.size(); end > 0; end = path.rfind('/', end - 1)) {
    if (base.substr(path_at).ends_with(path.substr(0, end))) {
      return fmt::format("{}{}", base, path.substr(end));
    }
  }
  return fmt::format("{}{}", base, path);
}

News NewsOf(const Delivery& delivery) {
  News news = News::kQuiet;
  for (const PackedNotification& packed : delivery.members) {
    const Notification member = *packed;
    const Notice notice = member.notice;
    if (notice == Notice::kAcknowledged || notice == Notice::kHeld || member.quiet) continue;
    if (notice != Notice::kRecovered) return News::kPage;
    news = News::kRecovery;
  }
  return news;
}

// Ids alone could repeat after a backup is restored. A digest that has grown is another message.
std::string MessageId(const Delivery& delivery) {
  constexpr size_t kHashBytes = 16;
  std::string ids;
  for (const PackedNotification& packed : delivery.members) {
    const Notification member = *packed;
    ids += fmt::format("{}{}-{}", ids.empty() ? "" : " ", UnixMillis(member.queued_at), member.id);
  }
  return delivery.members.size() == 1 ? ids : Hex(Sha256(ids).substr(0, kHashBytes));
}

HttpRequest PostJson(std::string url, std::string body) {
  HttpRequest request;
  request.url = std::move(url);
  request.headers = {"Content-Type: application/json"};
  request.body = std::move(body);
  return request;
}

Duration WaitOf(std::string_view seconds) {
  const double wait = std::clamp(ParseNumber(seconds).value_or(0), 0.0, 1e9);
  // One more millisecond, as the clock that it is added to is rounded down.
  return wait > 0 ? Duration(std::llround(std::ceil(wait * 1000)) + 1) : 0s;
}

Outcome UsualOutcome(const HttpAnswer& answer, Time now) {
  Outcome outcome;
  outcome.maybe_taken = answer.status == 0 ? answer.sent : answer.status == 504;
  if (answer.status == 0) return {Result::kRetry, answer.error, 0s, "", false, outcome.maybe_taken};
  outcome.answer = fmt::format("HTTP {}", answer.status);
  if (answer.ok()) return outcome;

  if (!Trim(answer.body).empty()) outcome.answer += ": " + answer.body;
  const bool passing = answer.status >= 500 || Contains(std::array{408, 425, 429}, answer.status);
  outcome.result = passing ? Result::kRetry : Result::kRefused;
  const std::string retry_after(answer.Header("retry-after"));
  if (!passing || retry_after.empty()) return outcome;
  outcome.wait = WaitOf(retry_after);
  if (const time_t date = curl_getdate(retry_after.c_str(), nullptr); !ParseNumber(retry_after)) {
    outcome.wait = std::max(Time(std::chrono::seconds(date)) - now, Duration{});
  }
  return outcome;
}

}  // namespace heartwatch
