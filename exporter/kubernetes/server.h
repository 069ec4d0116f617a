#pragma once

#include <absl/status/statusor.h>

#include <functional>

#include "evaluator/notify/exchange.h"
#include "exporter/kubernetes/agent_state.h"

namespace heartwatch::kubernetes {

// One request to heartwatch. An error is Unavailable if trying again could help.
using Exchange =
    std::function<absl::StatusOr<HttpAnswer>(const std::string& method, const std::string& path,
                                             const Json& body, const std::string& query)>;

// A client of heartwatch's API. An error is Unavailable if heartwatch is away, Aborted if there is
// no use in going on, and otherwise a refusal of that one request.
class Server {
 public:
  explicit Server(Exchange exchange) : exchange_(std::move(exchange)) {}

  absl::Status CheckToken();

  // An agent that heartwatch does not have is no error.
  absl::StatusOr<AgentState> Get(const std::string& id);
  absl::StatusOr<KnownRuns> RunsOf(const std::string& id);

  // Does nothing if the file declares the agent, or if `state` has these settings already.
  // Otherwise it brings `state` up to date.
  absl::Status Declare(const std::string& id, const Json& settings, AgentState& state);

  // The same, for an agent whose state the watcher does not keep.
  absl::Status Declare(const std::string& id, const Json& settings);

  // `action` is "pause" or "resume". The pause lasts until it is resumed.
  absl::Status Do(const std::string& id, const std::string& action);
  absl::Status Archive(const std::string& id);

  // The agents whose ids fit `glob`, and that the API has declared behind `parent`.
  absl::StatusOr<std::map<std::string, AgentState>> Behind(const std::string& parent,
                                                           const std::string& glob);

  // Packets are sent in the order that they were queued.
  void Queue(const std::string& id, Json packet);
  [[nodiscard]] size_t queued() const { return queue_.size(); }

  // Sends the queue, and empties it whatever happens. Returns the causes of refusals, by agent.
  absl::StatusOr<std::map<std::string, std::string>> Flush();
  void DropQueue() { queue_.clear(); }

 private:
  // The result is valid until the next call.
  absl::StatusOr<Element> Call(const std::string& method, const std::string& path,
                               const Json& body = {}, const std::string& query = "");

  Exchange exchange_;
  simdjson::dom::parser parser_;
  std::vector<Json> queue_;
};

// Whether an error is about one request only.
inline bool IsRefusal(const absl::Status& error) {
  return !error.ok() && !absl::IsUnavailable(error) && !absl::IsAborted(error);
}

}  // namespace heartwatch::kubernetes
