#include <fmt/core.h>

#include "exporter/cli/client.h"

namespace heartwatch {

absl::Status Ack(const ClientOptions& client, const std::string& id) {
  Client api(client);
  return api.Show(api.Call("POST", AgentPath(id) + "/ack"),
                  [&](const Json&) { fmt::print("acknowledged {}\n", id); });
}

absl::Status Archive(const ClientOptions& client, const std::string& id) {
  Client api(client);
  return api.Show(api.Call("DELETE", AgentPath(id)),
                  [&](const Json&) { fmt::print("archived {}\n", id); });
}

absl::Status SilenceAgents(const ClientOptions& client, const Parameters& fields) {
  Client api(client);
  return api.Show(api.Call("POST", "/api/silences", fields), [](const Json& silence) {
    fmt::print("silence {} covers {} until {}\n", TextAt(silence, "id"), TextAt(silence, "match"),
               TextAt(silence, "endsAt"));
  });
}

}  // namespace heartwatch
