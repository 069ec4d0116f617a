#include "evaluator/base/json.h"
#include "exporter/api/bulk.h"
#include "exporter/api/handlers.h"
#include "exporter/api/listing.h"
#include "exporter/api/silence_operations.h"
#include "exporter/api/silence_reach.h"
#include "exporter/ingest/mend.h"
#include "exporter/ingest/packet.h"

namespace heartwatch {
namespace {

constexpr size_t kMatchedNamed = 10;

Json SilenceJson(const operations::SilenceView& view) {
  const Silence& silence = view.silence;
  return {{"id", silence.id},
          {"match", OrNull(silence.match)},
          {"agentCount", view.agent_count == 0 ? Json() : Json(view.agent_count)},
          {"agents", silence.agents},
          {"comment", silence.comment},
          {"tenant", OrNull(silence.tenant)},
          {"createdBy", OrNull(silence.created_by)},
          {"createdAt", FormatTime(silence.created_at)},
          {"startsAt", FormatTime(silence.starts_at)},
          {"endsAt", FormatTime(silence.until)},
          {"expectRuns", !silence.excuses_runs},
          {"mayLift", view.may_lift}};
}

// From a body's `match` or its `agents`.
absl::Status ReadCoverage(const Call& call, const std::string& match, const std::string& agents,
                          Silence& silence) {
  if (!agents.empty()) {
    if (!match.empty()) return absl::InvalidArgumentError("match: give either it or agents");
    absl::StatusOr<std::vector<std::string>> ids = ReadAgentList(call, agents);
    if (ids.ok()) silence.agents.swap(*ids);
    return ids.status();
  }
  silence.match = Composed(OneLine(match));
  if (silence.match.empty() || silence.match.size() > kMaxGlobBytes) {
    return absl::InvalidArgumentError("match: expected an agent id or a glob, of 1 to 400 bytes");
  }
  return absl::OkStatus();
}

}  // namespace

Answer ListSilences(Call& call) {
  if (absl::Status known = call.CheckQuery({"agent"}); !known.ok()) return known;
  const std::string agent = Composed(call.request.Query("agent").value_or(""));
  if (agent.size() > kMaxAgentIdBytes)
    return absl::InvalidArgumentError("agent: an id has at most 200 bytes");
  std::vector<std::string> items;
  for (const auto& view : operations::ListSilences(call, agent))
    items.push_back(Dump(SilenceJson(view)));
  return Listing("silences", items, "null");
}

Answer PreviewSilence(Call& call) {
  const absl::StatusOr<SilenceReach> reach = ReachOfSilence(call);
  if (!reach.ok()) return reach.status();
  if (reach->match.empty() && reach->agents.size() > kMostSelected) return TooManySelected();
  std::vector<std::string_view> ids;
  std::set<std::string> tenants;
  int64_t down = 0;
  for (const AgentSummary* agent : reach->agents) {
    if (reach->match.empty() || ids.size() < kMatchedNamed) ids.push_back(agent->id);
    if (!call.caller.tenant.empty()) tenants.insert(SoleTenant(agent->settings->tenants));
    if (agent->condition == Condition::kDown) ++down;
  }
  const operations::Silenced silenced = operations::SilencedAmong(call, reach->agents);
  Json silences = Json::array();
  for (const auto& view : silenced.silences) silences.push_back(SilenceJson(view));
  return JsonResponse(Dump({{"match", OrNull(reach->match)},
                            {"count", reach->agents.size()},
                            {"down", down},
                            {"silenced", silenced.agents},
                            {"shared", reach->shared},
                            {"tenants", tenants},
                            {"silences", std::move(silences)},
                            {"agents", ids}}));
}

Answer AddSilence(Call& call) {
  const absl::StatusOr<std::string> body = call.request.ReadBody(kMaxListBytes);
  if (!body.ok()) return body.status();
  Silence silence;
  absl::StatusOr<SilenceTerms> terms;
  std::string match;
  std::string agents;
  absl::Status read = ReadObject(Mend(*body), [&](MemberOf member) {
    silence.comment = CleanMessage(member("comment"), call.caller.secrets());
    silence.tenant = Composed(member("tenant"));
    std::tie(match, agents) = std::pair(member("match"), member("agents"));
    terms = SilenceTerms::Read(member);
    return absl::OkStatus();
  });
  if (read.ok()) read = ReadCoverage(call, match, agents, silence);
  read.Update(terms.status());
  if (!read.ok()) return read;

  const auto added = operations::AddSilence(call, std::move(silence), *terms);
  if (!added.ok()) return added.status();
  return JsonResponse(Dump(SilenceJson(*added)));
}

Answer RemoveSilence(Call& call) {
  const int64_t id = ParseInteger(call.request.path()[2]).value_or(0);
  const auto removed = operations::RemoveSilence(call, id);
  if (!removed.ok()) return removed.status();
  return JsonResponse(Dump({{"removed", true}, {"silence", SilenceJson(*removed)}}));
}

}  // namespace heartwatch
