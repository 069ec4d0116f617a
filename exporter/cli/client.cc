#include "exporter/cli/client.h"

#include <fmt/core.h>

#include <future>

#include "evaluator/base/crypto.h"
#include "evaluator/base/json.h"
#include "evaluator/base/status.h"
#include "evaluator/base/url.h"
#include "evaluator/notify/transport.h"

namespace heartwatch {
namespace {

constexpr int64_t kUsualLimit = 1000;
constexpr size_t kLargestPage = 10'000;
constexpr Duration kFirstPause = 200ms;
constexpr Duration kLongestPause = 2s;

std::optional<Url> ServerUrl(const ClientOptions& options) {
  const bool has_scheme = options.url.find("://") != std::string::npos;
  return ParseUrl((has_scheme ? "" : "http://") + std::string(Trim(options.url)));
}

}  // namespace

std::vector<std::string> SecretsIn(const ClientOptions& options) {
  const std::string user = ServerUrl(options).value_or(Url()).user;
  const size_t colon = user.find(':');
  return {OneLine(options.token),
          colon == std::string::npos ? "" : PercentDecode(user.substr(colon + 1))};
}

std::string AgentPath(const std::string& id) { return "/api/agents/" + PercentEncode(id); }

absl::StatusOr<size_t> LimitOf(const std::string& text) {
  const int64_t limit = text.empty() ? kUsualLimit : ParseInteger(text).value_or(0);
  if (limit < 1) return absl::InvalidArgumentError("--limit: expected a whole number, 1 or more");
  return static_cast<size_t>(limit);
}

absl::Status PrintJson(const absl::StatusOr<Client::Value>& answer) {
  if (answer.ok()) fmt::print("{}\n", simdjson::minify(*answer));
  return answer.status();
}

absl::StatusOr<Client::Value> Client::Call(const std::string& method, const std::string& path,
                                           const Parameters& parameters) {
  return Read(ExchangeWith(method, path, parameters));
}

absl::StatusOr<HttpAnswer> Client::ExchangeWith(const std::string& method, const std::string& path,
                                                const Parameters& parameters) {
  Json body = Json::object();
  std::vector<std::string> query;
  for (const auto& [name, value] : parameters) {
    if (value.empty()) continue;
    body[name] = value;
    if (method == "GET") query.push_back(name + "=" + PercentEncode(value));
  }
  return Exchange(method, path, body, Join(query, "&"));
}

absl::StatusOr<HttpAnswer> Client::Exchange(const std::string& method, const std::string& path,
                                            const Json& body, const std::string& query) {
  return ExchangeText(method, path, Dump(body), query);
}

absl::StatusOr<HttpAnswer> Client::ExchangeText(const std::string& method, const std::string& path,
                                                std::string json, const std::string& query) {
  std::optional<Url> url = ServerUrl(options_);
  if (!url) return absl::InvalidArgumentError("--url: expected one such as http://127.0.0.1:10042");
  url->path = WithoutTrailingSlash(url->path) + path;
  url->query = query;
  HttpRequest request = PostJson(url->Text(), std::move(json));
  request.method = method;
  request.timeout = options_.timeout.value_or(request.timeout);
  request.max_answer_bytes = 256 << 20;
  if (!options_.token.empty())
    request.headers.push_back("Authorization: Bearer " + OneLine(options_.token));
  if (!options_.ca_file.empty()) {
    const absl::StatusOr<std::string> authorities = ReadCertificates(options_.ca_file);
    if (!authorities.ok())
      return absl::InvalidArgumentError(options_.ca_flag + ": " + Cause(authorities.status()));
    request.authorities = *authorities;
  }

  HttpAnswer answer = http_.Fetch(request);
  if (!answer.error.empty()) {
    return absl::UnavailableError(fmt::format("cannot reach {}: {}", url->host, answer.error));
  }
  return answer;
}

absl::StatusOr<Client::Value> Client::Send(const std::string& method, const std::string& path,
                                           const Json& body, const std::string& query) {
  return SendText(method, path, Dump(body), query);
}

absl::StatusOr<Client::Value> Client::SendText(const std::string& method, const std::string& path,
                                               std::string text, const std::string& query) {
  return Read(ExchangeText(method, path, std::move(text), query));
}

absl::StatusOr<simdjson::dom::array> Client::PostList(const Listed& listed, std::string text) {
  const absl::StatusOr<HttpAnswer> answer = ExchangeText("POST", listed.path, std::move(text), "");
  simdjson::dom::array results;
  if (answer.ok() && parser_.parse(answer->body)[listed.key].get(results) == simdjson::SUCCESS)
    return results;
  const absl::Status refusal = Read(answer).status();
  return refusal.ok() ? absl::UnknownError("unexpected answer") : refusal;
}

absl::StatusOr<Client::Value> Client::Read(const absl::StatusOr<HttpAnswer>& answered) {
  if (!answered.ok()) return answered.status();
  const HttpAnswer& answer = *answered;
  Value json;
  std::string cause;
  if (parser_.parse(answer.body).get(json) == simdjson::SUCCESS && json.is_object()) {
    if (answer.ok()) return json;
    cause = OneLine(TextOf(json, "/errors/0/error") + " " + TextOf(json, "/error"));
    if (answer.status == 400 && TextOf(json, "/accepted") == "1") {
      return absl::AbortedError("the report counts, but not its settings: " + cause);
    }
  }
  const bool passing = UsualOutcome(answer, WallNow()).result == Result::kRetry;
  return absl::Status(
      passing ? absl::StatusCode::kUnavailable : absl::StatusCode::kInvalidArgument,
      fmt::format("{} (HTTP {})", cause.empty() ? "unexpected answer" : cause, answer.status));
}

absl::Status Client::Report(const Parameters& fields, const std::function<bool(Duration)>& pause) {
  const absl::StatusOr<Duration> patience = ParseDuration(options_.retry_for);
  if (!patience.ok()) return Explained("--retry-for", patience.status());
  const auto give_up = std::chrono::steady_clock::now() + *patience;
  for (Duration wait = kFirstPause;; wait = std::min(wait * 2, kLongestPause)) {
    absl::Status status = Call("POST", "/api/heartbeats", fields).status();
    const bool again =
        absl::IsUnavailable(status) && std::chrono::steady_clock::now() + wait < give_up;
    if (!again || !pause(wait)) return status;
  }
}

absl::StatusOr<std::string> Client::List(const Listed& listed, Parameters query,
                                         const std::function<void(Value)>& each, size_t most) {
  const auto fetch = [&] {
    query["limit"] = std::to_string(std::min(kLargestPage, most));
    return ExchangeWith("GET", listed.path, query);
  };
  // The server works on the next page while this one is gone through.
  for (auto coming = std::async(std::launch::deferred, fetch);;) {
    const absl::StatusOr<Value> page = Read(coming.get());
    if (!page.ok()) return page.status();
    const simdjson::dom::array items = (*page)[listed.key];
    most -= std::min(most, items.size());
    query["after"] = TextOf(*page, "/next");
    const bool last = query["after"].empty() || most == 0;
    if (!last) coming = std::async(fetch);
    for (const Value item : items) each(item);
    if (last) return simdjson::minify((*page)["next"].value());
  }
}

absl::Status Client::PrintListJson(const Listed& listed, const Parameters& query, size_t most) {
  const std::string opening = fmt::format(R"({{"{}":[)", listed.key);
  bool first = true;
  const auto print = [&](Value item) {
    fmt::print("{}{}", std::exchange(first, false) ? opening : ",", simdjson::minify(item));
  };
  const absl::StatusOr<std::string> next = List(listed, query, print, most);
  if (next.ok()) fmt::print("{}],\"next\":{}}}\n", first ? opening : "", *next);
  return next.status();
}

}  // namespace heartwatch
