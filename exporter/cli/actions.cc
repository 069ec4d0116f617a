#include <fmt/core.h>

#include "evaluator/base/status.h"
#include "evaluator/base/url.h"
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

absl::Status Ack(const ClientOptions& client, const std::string& id, bool undo) {
  return Confirm(client, Client(client).Call(undo ? "DELETE" : "POST", AgentPath(id) + "/ack"),
                 (undo ? "took back the acknowledgement of " : "acknowledged ") + id);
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

absl::Status SilenceAgents(const ClientOptions& client, Parameters fields) {
  // The server cannot know which zone a time with no offset was typed in.
  const absl::TimeZone zone = absl::LocalTimeZone();
  if (std::string& start = fields["startsAt"]; !start.empty()) {
    const absl::StatusOr<Time> time = ParseTimeIn(start, zone);
    if (!time.ok()) return Explained("--starts-at", time.status());
    start = FormatTime(*time, zone);
  }
  Client api(client);
  const absl::StatusOr<Client::Value> silence = api.Call("POST", "/api/silences", fields);
  if (!silence.ok()) return silence.status();
  const bool planned = TextOf(*silence, "/startsAt") != TextOf(*silence, "/createdAt");
  return Confirm(client, silence,
                 fmt::format("silence {} covers {} {}until {}", TextOf(*silence, "/id"),
                             TextOf(*silence, "/match"),
                             planned ? "from " + TextOf(*silence, "/startsAt") + " " : "",
                             TextOf(*silence, "/endsAt")));
}

absl::Status CoverShift(const ClientOptions& client, const std::string& rotation,
                        Parameters fields) {
  const std::string path = "/api/rotations/" + PercentEncode(rotation) + "/covers";
  Client api(client);
  if (const std::string id = fields["remove"]; !id.empty())
    return Confirm(client, api.Call("DELETE", path + "/" + PercentEncode(id)),
                   "removed cover " + id);
  const absl::StatusOr<Client::Value> cover = api.Call("POST", path, fields);
  if (!cover.ok()) return cover.status();
  const auto text = [&](std::string_view pointer) { return TextOf(*cover, pointer); };
  return Confirm(client, cover,
                 fmt::format("cover {}: {} is on call for {} from {} until {}", text("/id"),
                             text("/member"), text("/rotation"), text("/from"), text("/until")));
}

}  // namespace heartwatch
