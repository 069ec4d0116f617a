#include "evaluator/base/json.h"
#include "evaluator/base/status.h"
#include "exporter/api/bulk.h"
#include "exporter/api/handlers.h"
#include "exporter/api/listing.h"
#include "exporter/api/silence_operations.h"
#include "exporter/ingest/mend.h"
#include "exporter/ingest/packet.h"

namespace heartwatch {
namespace {

std::string SilenceJson(const operations::SilenceView& view) {
  const Silence& silence = view.silence;
  return Dump({{"id", silence.id},
               {"match", OrNull(silence.match)},
               {"agentCount", view.agent_count == 0 ? Json() : Json(view.agent_count)},
               {"agents", silence.agents},
               {"comment", silence.comment},
               {"tenant", OrNull(silence.tenant)},
               {"createdBy", OrNull(silence.created_by)},
               {"createdAt", FormatTime(silence.created_at)},
               {"endsAt", FormatTime(silence.until)}});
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
  for (const auto& view : operations::ListSilences(call, agent)) items.push_back(SilenceJson(view));
  return Listing("silences", items, "null");
}

Answer AddSilence(Call& call) {
  const absl::StatusOr<std::string> body = call.request.ReadBody(kMaxListBytes);
  if (!body.ok()) return body.status();
  const auto members = ReadMembers(Mend(*body), Names("match", "duration", "comment", "agents"));
  if (!members.ok()) return members.status();

  Silence silence;
  silence.comment = CleanMessage((*members)[2], call.caller.secrets());
  const absl::Status covers = ReadCoverage(call, (*members)[0], (*members)[3], silence);
  if (!covers.ok()) return covers;
  const absl::StatusOr<Duration> length = ParseDuration((*members)[1]);
  if (!length.ok()) return Explained("duration", length.status());
  if (*length == 0s) return absl::InvalidArgumentError("duration: must be more than zero");

  const auto added = operations::AddSilence(call, std::move(silence), *length);
  if (!added.ok()) return added.status();
  return JsonResponse(SilenceJson(*added));
}

Answer RemoveSilence(Call& call) {
  const int64_t id = ParseInteger(call.request.path()[2]).value_or(0);
  const absl::Status status = operations::RemoveSilence(call, id);
  if (!status.ok()) return status;
  return JsonResponse(R"({"removed":true})");
}

}  // namespace heartwatch
