#include "exporter/api/link_operations.h"

#include "evaluator/base/crypto.h"
#include "evaluator/base/json.h"
#include "evaluator/config/audience.h"
#include "evaluator/incidents/outlook.h"
#include "evaluator/notify/links.h"
#include "evaluator/store/history.h"

namespace heartwatch::operations {
namespace {

// The agent and the time of the AGENT_DOWN that opened an incident, even one that is over.
std::optional<std::pair<std::string, Time>> OpeningOf(const Call& call, int64_t id) {
  std::optional<std::pair<std::string, Time>> opening;
  bool over = false;
  call.backend.engine.With([&](const Core& core, Time) {
    const Incident* incident = core.incidents().WithId(id);
    if (incident != nullptr) opening = {incident->agent(), incident->opened.at};
    over = incident == nullptr && id > 0 && id <= core.journal().last_id();
  });
  if (!over) return opening;
  HistoryQuery query;
  query.after = id - 1;
  query.limit = 1;
  const auto page = ReadEvents(call.backend.store_address, query);
  if (!page.ok() || page->items.empty()) return std::nullopt;
  const Json event = Json::parse(page->items.front(), nullptr, /*allow_exceptions=*/false);
  // Once it is purged or pruned, the next event comes instead, which may be another tenant's.
  if (!event.is_object() || event.value("id", int64_t{0}) != id) return std::nullopt;
  const std::optional<Timestamp> at = ParseTimestamp(event.value("at", ""));
  if (at) opening = {event.value("agentId", ""), at->time};
  return opening;
}

void NoteStanding(LinkedAgent& linked, int64_t incident_id, const Core& core, Time now) {
  const Agent* agent = core.fleet().Find(linked.id);
  const Incident* incident = core.incidents().OfAgent(linked.id);
  linked.watched = agent != nullptr;
  linked.paused = agent != nullptr && agent->paused_at;
  if (agent == nullptr || incident == nullptr) return;
  const Time wall = core.clock().ToWall(now);
  linked.same_incident = incident->id() == incident_id;
  if (agent->IsDown()) linked.down_for = wall - DownSince(*incident, core.clock());
  const Incident* taken = AcknowledgedOne(*incident, core.incidents(), now);
  linked.acknowledged = taken != nullptr;
  // The link may have gone to any of the agent's tenants, and the cause may be another's.
  const auto sees_it = [&](const std::string& tenant) {
    return MaySee(ReaderOf(tenant), core.fleet().Get(taken->agent()).settings->tenants);
  };
  if (taken != nullptr && std::ranges::all_of(agent->settings->tenants, sees_it))
    linked.acknowledgement = taken->acknowledgement;
  if (linked.acknowledgement) linked.acknowledged_for = wall - linked.acknowledgement->at;
}

}  // namespace

std::optional<LinkedAgent> FollowLink(const Call& call, int64_t incident,
                                      const std::string& signature, bool acknowledge) {
  const auto opening = OpeningOf(call, incident);
  const Links links{"", call.backend.signing_key};
  if (!opening || !EqualInConstantTime(signature, links.Signature(incident, opening->second))) {
    return std::nullopt;
  }
  LinkedAgent linked{opening->first};
  const auto follow = [&](Core& core, Time now) {
    const bool open = core.incidents().WithId(incident) != nullptr;
    const AuditLog::Acting acting(core.audit(), "an acknowledgement link");
    if (open && acknowledge) core.Acknowledge(linked.id, "by link", "", now).IgnoreError();
    NoteStanding(linked, incident, core, now);
    return open ? absl::OkStatus() : absl::NotFoundError("the incident is over");
  };
  linked.status = acknowledge ? call.Commit(follow) : call.backend.engine.With(follow);
  return linked;
}

}  // namespace heartwatch::operations
