#include "evaluator/base/text.h"
#include "exporter/cli/client.h"
#include "exporter/cli/table.h"

namespace heartwatch {
namespace {

Row RowOf(const Json& agent) {
  const Json& alert = agent.at("alert");
  std::string why = TextAt(alert, "reason");
  if (alert.is_object() && alert.value("acknowledged", false)) why += ", acknowledged";
  if (agent.value("silenced", false)) why += why.empty() ? "silenced" : ", silenced";
  const auto age = std::chrono::seconds(agent.value("heartbeatAgeSeconds", int64_t{0}));
  return {TextAt(agent, "agentId"),
          TextAt(agent, "state"),
          why,
          TextAt(agent, "kind"),
          TextAt(agent, "heartbeatStatus"),
          agent.at("lastHeartbeatAt").is_null() ? "never" : RoughDuration(age) + " ago",
          TextAt(agent, "restartsInWindow"),
          TextAt(agent, "version")};
}

void PrintAgents(const Json& answer) {
  std::vector<Row> rows{
      {"AGENT", "STATE", "ALERT", "KIND", "HEARTBEAT", "LAST SEEN", "RESTARTS", "VERSION"}};
  if (answer.contains("agents")) {
    for (const Json& agent : answer["agents"]) rows.push_back(RowOf(agent));
  } else {
    rows.push_back(RowOf(answer));
  }
  std::stable_partition(rows.begin() + 1, rows.end(),
                        [](const Row& row) { return row[1] == "down"; });
  PrintTable(rows);
}

}  // namespace

absl::Status Status(const ClientOptions& client, const std::string& id, const Parameters& filters) {
  Client api(client);
  return api.Show(id.empty() ? api.List("agents", filters) : api.Call("GET", AgentPath(id)),
                  PrintAgents);
}

}  // namespace heartwatch
