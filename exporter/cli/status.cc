#include <fmt/core.h>

#include "evaluator/base/text.h"
#include "evaluator/base/time.h"
#include "exporter/cli/client.h"
#include "exporter/cli/table.h"

namespace heartwatch {
namespace {

constexpr std::string_view kShownFields =
    "agentId,state,alert,silenced,kind,job,heartbeatStatus,lastHeartbeatAt,heartbeatAgeSeconds,"
    "restartsInWindow,version,schedule";

std::string ScheduleCell(Client::Value agent) {
  const std::string zone = TextOf(agent, "/schedule/timezone");
  const std::string next = TextOf(agent, "/schedule/nextRunAt");
  std::string cell = TextOf(agent, "/schedule/words") + (zone.empty() ? "" : " (" + zone + ")");
  if (TextOf(agent, "/schedule/learned") == "true") cell = "auto: " + cell;
  if (!TextOf(agent, "/schedule/drift").empty()) cell += ", but its runs differ";
  const std::optional<Timestamp> at = ParseTimestamp(next);
  if (!at) return cell;
  const absl::TimeZone in = LoadZone(zone).value_or(absl::UTCTimeZone());
  return cell + absl::FormatTime("; next %a %d %b %H:%M %Z", ToAbsl(at->time), in);
}

// To the API a job is always on, as it is always expected.
std::string KindCell(Client::Value agent) {
  std::string kind = TextOf(agent, "/kind");
  if (TextOf(agent, "/job") != "true") return kind;
  return kind == "always-on" ? "job" : kind + " job";
}

Row AgentCells(Client::Value agent) {
  const auto text = [&](std::string_view pointer) { return TextOf(agent, pointer); };
  std::string alert = text("/alert/reason");
  if (text("/alert/acknowledged") == "true") alert += ", acknowledged";
  if (text("/silenced") == "true") alert += alert.empty() ? "silenced" : ", silenced";
  if (const std::string cause = text("/alert/cause"); !cause.empty()) alert += ", behind " + cause;
  const Duration age = ParseDuration(text("/heartbeatAgeSeconds")).value_or(0s);
  return {text("/agentId"),
          text("/state"),
          alert,
          KindCell(agent),
          text("/heartbeatStatus"),
          text("/lastHeartbeatAt").empty() ? "never" : RoughDuration(age - age % 1s) + " ago",
          text("/restartsInWindow"),
          text("/version"),
          ScheduleCell(agent)};
}

}  // namespace

absl::Status Status(const ClientOptions& client, const std::string& id, const Parameters& filters) {
  Client api(client);
  const Client::Listed agents{"/api/agents", "agents"};
  if (client.json)
    return id.empty() ? api.PrintListJson(agents, filters)
                      : PrintJson(api.Call("GET", AgentPath(id)));

  std::vector<Row> rows{{"AGENT", "STATE", "ALERT", "KIND", "HEARTBEAT", "LAST SEEN", "RESTARTS",
                         "VERSION", "SCHEDULE"}};
  std::string history;
  const auto add = [&](Client::Value agent) { rows.push_back(AgentCells(agent)); };
  if (id.empty()) {
    Parameters query = filters;
    query["fields"] = kShownFields;
    if (const auto listed = api.List(agents, query, add); !listed.ok()) return listed.status();
  } else {
    const absl::StatusOr<Client::Value> agent = api.Call("GET", AgentPath(id));
    if (!agent.ok()) return agent.status();
    add(*agent);
    history = TextOf(*agent, "/schedule/explanation") + TextOf(*agent, "/schedule/drift");
  }
  std::stable_partition(rows.begin() + 1, rows.end(),
                        [](const Row& row) { return row[1] == "down"; });
  PrintTable(rows);
  if (!history.empty()) fmt::print("\n{}\n", history);
  return absl::OkStatus();
}

}  // namespace heartwatch
