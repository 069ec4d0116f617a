#include <fmt/core.h>

#include "exporter/cli/client.h"

namespace heartwatch {
namespace {

absl::Status Confirm(const ClientOptions& client, const absl::StatusOr<Client::Value>& answer,
                     std::string_view words) {
  if (client.json || !answer.ok()) return PrintJson(answer);
  fmt::print("{}\n", words);
  return absl::OkStatus();
}

}  // namespace

absl::Status Ack(const ClientOptions& client, const std::string& id) {
  return Confirm(client, Client(client).Call("POST", AgentPath(id) + "/ack"), "acknowledged " + id);
}

absl::Status Archive(const ClientOptions& client, const std::string& id, bool purge) {
  return Confirm(
      client,
      Client(client).Send("DELETE", AgentPath(id), Json::object(), purge ? "purge=true" : ""),
      (purge ? "purged " : "archived ") + id);
}

absl::Status Pause(const ClientOptions& client, const std::string& id, const Parameters& fields) {
  return Confirm(client, Client(client).Call("POST", AgentPath(id) + "/pause", fields),
                 "paused " + id);
}

absl::Status Resume(const ClientOptions& client, const std::string& id) {
  return Confirm(client, Client(client).Call("POST", AgentPath(id) + "/resume"), "resumed " + id);
}

absl::Status SilenceAgents(const ClientOptions& client, const Parameters& fields) {
  Client api(client);
  const absl::StatusOr<Client::Value> silence = api.Call("POST", "/api/silences", fields);
  if (!silence.ok()) return silence.status();
  return Confirm(client, silence,
                 fmt::format("silence {} covers {} until {}", TextOf(*silence, "/id"),
                             TextOf(*silence, "/match"), TextOf(*silence, "/endsAt")));
}

}  // namespace heartwatch
