// Acting on many agents takes two requests: one for who they are, and one that names them. So an
// agent that goes down while a person reads the number is not hushed unseen.

#include "exporter/api/bulk.h"

#include <fmt/core.h>

#include "exporter/api/agent_filter.h"
#include "exporter/api/agent_operations.h"
#include "exporter/api/handlers.h"
#include "exporter/ingest/packet.h"

namespace heartwatch {

absl::Status TooManySelected() {
  return absl::InvalidArgumentError(fmt::format(
      "agents: at most {} at a time; narrow the filters, or silence a glob", kMostSelected));
}

absl::StatusOr<std::vector<std::string>> ReadAgentList(const Call& call, std::string_view json) {
  const absl::Status expected = absl::InvalidArgumentError("agents: expected a list of agent ids");
  const Json list = Json::parse(json, nullptr, /*allow_exceptions=*/false);
  if (!list.is_array() || list.empty()) return expected;
  if (list.size() > kMostSelected) return TooManySelected();
  std::vector<std::string> ids;
  ids.reserve(list.size());
  for (const Json& item : list) {
    const absl::StatusOr<std::string> id =
        item.is_string() ? ParseAgentId(item.get_ref<const std::string&>()) : expected;
    if (!id.ok()) return expected;
    if (!call.caller.tenant.empty() && !call.caller.Controls(call.config.TenantsOf(*id))) {
      return absl::PermissionDeniedError("agents: not all are this tenant's alone");
    }
    ids.push_back(*id);
  }
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

Answer GetSelection(Call& call) {
  const absl::StatusOr<AgentFilter> filter = AgentFilter::Read(call, {"for"});
  if (!filter.ok()) return filter.status();
  const std::string purpose = call.request.Query("for").value_or("");
  if (purpose != "acknowledge" && purpose != "silence") {
    return absl::InvalidArgumentError("for: expected acknowledge or silence");
  }
  const std::shared_ptr<const FleetSnapshot> snapshot = call.backend.snapshots.For(call);
  std::vector<std::string_view> ids;
  int64_t shared = 0;
  const auto take = [&](const AgentSummary& agent) {
    if (!filter->Passes(agent)) return;
    if (call.caller.Controls(agent.settings->tenants)) return ids.push_back(agent.id);
    ++shared;
  };
  for (const AgentSummary& agent : snapshot->down) {
    if (purpose == "silence" || !agent.acknowledged) take(agent);
  }
  if (purpose == "silence") std::ranges::for_each(snapshot->others, take);
  if (ids.size() > kMostSelected) return TooManySelected();
  Json json{{"agents", ids}, {"shared", shared}};
  if (purpose == "acknowledge") json["asOf"] = FormatTime(snapshot->taken_at);
  return JsonResponse(Dump(json));
}

Answer AcknowledgeAgents(Call& call) {
  const absl::StatusOr<std::string> body = call.request.ReadBody(kMaxListBytes);
  const auto members =
      body.ok() ? ReadMembers(*body, Names("agents", "asOf", "undo")) : body.status();
  const auto ids = members.ok() ? ReadAgentList(call, members->at(0)) : members.status();
  const absl::StatusOr<Time> as_of = ids.ok() ? Call::ReadAsOf(members->at(1)) : ids.status();
  if (!as_of.ok()) return as_of.status();
  const std::optional<bool> undo = members->at(2).empty() ? false : ParseBool(members->at(2));
  if (!undo) return absl::InvalidArgumentError("undo: expected true or false");
  if (*undo) {
    const absl::StatusOr<int64_t> undone = operations::UnacknowledgeAll(call, *ids, *as_of);
    if (!undone.ok()) return undone.status();
    return JsonResponse(Dump({{"unacknowledged", *undone}}));
  }
  const auto result = operations::AcknowledgeAll(call, *ids, *as_of);
  if (!result.ok()) return result.status();
  return JsonResponse(Dump({{"acknowledged", result->done.size()},
                            {"covered", result->covered},
                            {"recovered", result->recovered},
                            {"changed", result->changed},
                            {"agents", result->done}}));
}

}  // namespace heartwatch
