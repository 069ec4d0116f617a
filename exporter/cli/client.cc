#include "exporter/cli/client.h"

#include <fmt/core.h>

#include "evaluator/base/status.h"
#include "evaluator/base/url.h"
#include "evaluator/notify/protocol.h"

namespace heartwatch {
namespace {

constexpr size_t kLargestPage = 10'000;
constexpr Duration kFirstPause = 200ms;
constexpr Duration kLongestPause = 2s;

std::string Complaint(const HttpAnswer& answer) {
  const Json body = ParseObject(answer.body);
  const Json errors = body.value("errors", Json());
  const std::string cause =
      TextAt(errors.is_array() && !errors.empty() ? errors[0] : body, "error");
  return fmt::format("{} (HTTP {})", cause.empty() ? "unexpected answer" : OneLine(cause),
                     answer.status);
}

}  // namespace

std::string AgentPath(const std::string& id) { return "/api/agents/" + PercentEncode(id); }

absl::StatusOr<Json> Client::Call(const std::string& method, const std::string& path,
                                  const Parameters& parameters) {
  const bool has_scheme = options_.url.find("://") != std::string::npos;
  std::optional<Url> url =
      ParseUrl((has_scheme ? "" : "http://") + std::string(Trim(options_.url)));
  if (!url) return absl::InvalidArgumentError("--url: expected one such as http://127.0.0.1:10042");
  url->path = WithoutTrailingSlash(url->path) + path;

  Json body = Json::object();
  std::vector<std::string> query;
  for (const auto& [name, value] : parameters) {
    if (value.empty()) continue;
    body[name] = value;
    if (method == "GET") query.push_back(name + "=" + PercentEncode(value));
  }
  url->query = Join(query, "&");
  HttpRequest request = PostJson(url->Text(), Dump(body));
  request.method = method;
  request.max_answer_bytes = 256 << 20;
  if (!options_.token.empty())
    request.headers.push_back("Authorization: Bearer " + OneLine(options_.token));

  const HttpAnswer answer = http_.Fetch(request);
  if (!answer.error.empty()) {
    return absl::UnavailableError(fmt::format("cannot reach {}: {}", url->host, answer.error));
  }
  if (Json json = ParseObject(answer.body); answer.ok() && !json.empty()) return json;
  const bool passing = UsualOutcome(answer, WallNow()).result == Result::kRetry;
  return absl::Status(passing ? absl::StatusCode::kUnavailable : absl::StatusCode::kInvalidArgument,
                      Complaint(answer));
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

absl::StatusOr<Json> Client::List(const std::string& name, Parameters query, size_t most) {
  Json items = Json::array();
  Json next;
  do {
    query["limit"] = std::to_string(std::min(kLargestPage, most - items.size()));
    absl::StatusOr<Json> page = Call("GET", "/api/" + name, query);
    if (!page.ok()) return page;
    for (Json& item : (*page)[name]) items.push_back(std::move(item));
    query["after"] = TextAt(*page, "next");
    next = (*page)["next"];
  } while (!next.is_null() && items.size() < most);
  Json all = NewObject();
  all[name] = std::move(items);
  all["next"] = next;
  return all;
}

absl::Status Client::Show(const absl::StatusOr<Json>& answer,
                          const std::function<void(const Json&)>& for_people) const {
  if (!answer.ok()) return answer.status();
  if (options_.json) {
    fmt::print("{}\n", Dump(*answer));
  } else {
    for_people(*answer);
  }
  return absl::OkStatus();
}

}  // namespace heartwatch
