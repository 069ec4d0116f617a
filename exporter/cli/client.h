#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <string>

#include "evaluator/base/json.h"
#include "evaluator/base/json_text.h"
#include "evaluator/notify/http_client.h"
#include "exporter/cli/subcommands.h"

namespace heartwatch {

// Calls a running heartwatch's API.
class Client {
 public:
  // Part of an answer. It lasts until the next call.
  using Value = simdjson::dom::element;

  explicit Client(const ClientOptions& options) : options_(options) {}

  // An error is Unavailable if trying again could help. `parameters` are the query of a GET, and
  // the JSON body of a POST.
  absl::StatusOr<Value> Call(const std::string& method, const std::string& path,
                             const Parameters& parameters = {});

  absl::StatusOr<Value> Send(const std::string& method, const std::string& path, const Json& body,
                             const std::string& query = "");

  // The same, for JSON that is text already.
  absl::StatusOr<Value> SendText(const std::string& method, const std::string& path,
                                 std::string text, const std::string& query);

  // Any answer, as it came.
  absl::StatusOr<HttpAnswer> Exchange(const std::string& method, const std::string& path,
                                      const Json& body, const std::string& query);

  // Whether a report counts despite this error.
  static bool WasTakenInPart(const absl::Status& error) { return absl::IsAborted(error); }

  // Whether it does not count, and never would if it were sent again.
  static bool WasRefused(const absl::Status& error) { return absl::IsInvalidArgument(error); }

  // Sends a heartbeat, trying again for up to `retry_for`. Between tries it calls `pause`, which
  // returns false to give up.
  absl::Status Report(const Parameters& fields, const std::function<bool(Duration)>& pause);

  struct Listed {
    std::string path;
    std::string key;  // Of its items.
  };

  // Sends a list that may be taken in part, and returns the result of each entry, even if the
  // answer's status says that some were refused.
  absl::StatusOr<simdjson::dom::array> PostList(const Listed& listed, std::string text);

  // Gives `each` the items of a listing, page after page, up to `most`. Returns the next cursor as
  // JSON. `each` must not use this client.
  absl::StatusOr<std::string> List(const Listed& listed, Parameters query,
                                   const std::function<void(Value)>& each, size_t most = SIZE_MAX);

  // Prints a listing as one JSON object. A page at a time, as a large fleet makes hundreds of
  // megabytes.
  absl::Status PrintListJson(const Listed& listed, const Parameters& query, size_t most = SIZE_MAX);

 private:
  absl::StatusOr<Value> Read(const absl::StatusOr<HttpAnswer>& answered);
  absl::StatusOr<HttpAnswer> ExchangeWith(const std::string& method, const std::string& path,
                                          const Parameters& parameters);
  absl::StatusOr<HttpAnswer> ExchangeText(const std::string& method, const std::string& path,
                                          std::string json, const std::string& query);

  const ClientOptions& options_;
  HttpClient http_;
  simdjson::dom::parser parser_;
};

// Prints the answer, if there is one.
absl::Status PrintJson(const absl::StatusOr<Client::Value>& answer);

// The token, and the password in the URL, which can stand for it.
std::vector<std::string> SecretsIn(const ClientOptions& options);

// The number that --limit gives.
absl::StatusOr<size_t> LimitOf(const std::string& text);

std::string AgentPath(const std::string& id);

}  // namespace heartwatch
