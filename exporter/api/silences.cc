#include "evaluator/base/json.h"
#include "evaluator/base/status.h"
#include "exporter/api/bulk.h"
#include "exporter/api/handlers.h"
#include "exporter/api/listing.h"
#include "exporter/ingest/mend.h"
#include "exporter/ingest/packet.h"

namespace heartwatch {
namespace {

constexpr size_t kMaxGlobBytes = 400;
constexpr int kSilencesPerSlice = 50;
constexpr size_t kSilencedNamed = 10;

bool Owns(const Caller& caller, const Silence& silence) {
  return caller.tenant.empty() || caller.tenant == silence.tenant;
}

std::string SilenceJson(const Silence& silence, const Clock& clock) {
  const std::vector<std::string>& agents = silence.agents;
  const auto named = static_cast<ptrdiff_t>(std::min(agents.size(), kSilencedNamed));
  return Dump({{"id", silence.id},
               {"match", OrNull(silence.match)},
               {"agentCount", agents.empty() ? Json() : Json(agents.size())},
               {"agents", std::vector(agents.begin(), agents.begin() + named)},
               {"comment", silence.comment},
               {"tenant", OrNull(silence.tenant)},
               {"createdBy", OrNull(silence.created_by)},
               {"createdAt", FormatTime(clock.ToWall(silence.created_at))},
               {"endsAt", FormatTime(clock.ToWall(silence.until))}});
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
  // A glob is harmless, as a tenant's silence only ever covers what is that tenant's alone.
  const std::optional<std::string> only = call.backend.engine.With([&](const Core& core, Time) {
    const Agent* named = core.fleet().Named(silence.match, call.caller.tenant);
    return named != nullptr ? named->id : OnlyMatch(silence.match);
  });
  if (only && !call.caller.Controls(call.config.TenantsOf(*only))) {
    return absl::PermissionDeniedError("match: not an agent that is this tenant's alone");
  }
  return absl::OkStatus();
}

}  // namespace

Answer ListSilences(Call& call) {
  if (absl::Status known = call.CheckQuery({"agent"}); !known.ok()) return known;
  const std::string agent = Composed(call.request.Query("agent").value_or(""));
  // A slice at a time, since there can be thousands.
  std::vector<std::string> items;
  for (std::optional<int64_t> from = 0; from; call.backend.engine.GiveWay()) {
    call.backend.engine.With([&](const Core& core, Time) {
      const std::map<int64_t, Silence>& all = core.silences().all();
      auto entry = all.lower_bound(*from);
      for (int seen = 0; entry != all.end() && seen < kSilencesPerSlice; ++entry, ++seen) {
        const Silence& silence = entry->second;
        if (Owns(call.caller, silence) && (agent.empty() || silence.Fits(agent)))
          items.push_back(SilenceJson(silence, core.clock()));
      }
      from = entry == all.end() ? std::nullopt : std::optional(entry->first);
    });
  }
  return Listing("silences", items, "null");
}

Answer AddSilence(Call& call) {
  const absl::StatusOr<std::string> body = call.request.ReadBody(kMaxListBytes);
  if (!body.ok()) return body.status();
  const auto members = ReadMembers(Mend(*body), Names("match", "duration", "comment", "agents"));
  if (!members.ok()) return members.status();

  Silence silence;
  silence.comment = CleanMessage((*members)[2], call.caller.secrets());
  silence.tenant = call.caller.tenant;
  silence.created_by = call.caller.name;
  const absl::Status covers = ReadCoverage(call, (*members)[0], (*members)[3], silence);
  if (!covers.ok()) return covers;
  const absl::StatusOr<Duration> length = ParseDuration((*members)[1]);
  if (!length.ok()) return Explained("duration", length.status());
  if (*length == 0s) return absl::InvalidArgumentError("duration: must be more than zero");

  std::string json;
  const absl::Status status = call.Commit([&](Core& core, Time now) {
    const absl::StatusOr<Silence> added = core.AddSilence(std::move(silence), *length, now);
    if (added.ok()) json = SilenceJson(*added, core.clock());
    return added.status();
  });
  if (!status.ok()) return status;
  return JsonResponse(json);
}

Answer RemoveSilence(Call& call) {
  const int64_t id = ParseInteger(call.request.path()[2]).value_or(0);
  const absl::Status status = call.Commit([&](Core& core, Time now) {
    const auto found = core.silences().all().find(id);
    // To a tenant, another's silence does not exist.
    if (found == core.silences().all().end() || !Owns(call.caller, found->second)) {
      return absl::NotFoundError("no such silence");
    }
    return core.RemoveSilence(id, now);
  });
  if (!status.ok()) return status;
  return JsonResponse(R"({"removed":true})");
}

}  // namespace heartwatch
