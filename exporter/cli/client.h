#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <string>

#include "evaluator/base/json.h"
#include "evaluator/notify/http_client.h"
#include "exporter/cli/commands.h"

namespace heartwatch {

// Calls a running heartwatch's API.
class Client {
 public:
  explicit Client(const ClientOptions& options) : options_(options) {}

  // An error is Unavailable if trying again could help. `parameters` are the query of a GET, and
  // the JSON body of a POST.
  absl::StatusOr<Json> Call(const std::string& method, const std::string& path,
                            const Parameters& parameters = {});

  // Sends a heartbeat, trying again for up to `retry_for`. Between tries it calls `pause`, which
  // returns false to give up.
  absl::Status Report(const Parameters& fields, const std::function<bool(Duration)>& pause);

  // Every item of a listing, page after page, up to `most`.
  absl::StatusOr<Json> List(const std::string& name, Parameters query, size_t most = SIZE_MAX);

  // Prints the answer as JSON, or else what `for_people` makes of it.
  absl::Status Show(const absl::StatusOr<Json>& answer,
                    const std::function<void(const Json&)>& for_people) const;

 private:
  const ClientOptions& options_;
  HttpClient http_;
};

std::string AgentPath(const std::string& id);

}  // namespace heartwatch
