#include "exporter/api/link_operations.h"

#include "evaluator/base/crypto.h"
#include "evaluator/base/json.h"
#include "evaluator/config/audience.h"
#include "evaluator/incidents/evidence.h"
#include "evaluator/incidents/outlook.h"
#include "evaluator/notify/complaint.h"
#include "evaluator/notify/links.h"
#include "evaluator/store/history.h"

namespace heartwatch::operations {
namespace {

constexpr std::string_view kByLink = "by link";

bool IsAcknowledgedByLink(const Incident& incident, Time now) {
  return incident.acknowledged_until > now && incident.acknowledgement &&
         incident.acknowledgement->detail == kByLink;
}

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
  linked.paused = agent != nullptr && agent->IsPaused();
  if (agent == nullptr || incident == nullptr) return;
  const Time wall = core.clock().ToWall(now);
  linked.same_incident = incident->id() == incident_id;
  linked.changed_at = core.clock().ToWall(incident->changed_at);
  linked.may_undo = linked.same_incident && IsAcknowledgedByLink(*incident, now);
  if (agent->IsDown()) linked.down_for = wall - DownSince(*incident, core.clock());
  if (agent->IsDown() && linked.same_incident) {
    const Evidence evidence = GatherEvidence(*agent, *agent->holding.First(), core.fleet(), now);
    linked.why = Complaint(evidence, *agent->settings, Markup(Dialect::kPlain));
    linked.message = evidence.message;
  }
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

// An agent that is not down may never have recovered: a pause ends an incident too.
void NoteEnding(LinkedAgent& linked, const Call& call) {
  HistoryQuery query;
  query.agent = linked.id;
  query.newest_first = true;
  query.limit = 100;
  call.AwaitHistory();
  const auto page = ReadEvents(call.backend.store_address, query);
  if (!page.ok()) return;
  for (const std::string& line : page->items) {
    const Json json = Json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (!json.is_object()) continue;
    Event event;
    event.type = ParseName<EventType>(json.value("type", "")).value_or(EventType::kDown);
    if (!event.EndsIncident()) continue;
    linked.ended_by = event.type;
    linked.by_settings = json.value("detail", "") == kRecoveredBySettings;
    return;
  }
}

absl::Status Obey(const LinkOrder& order, int64_t id, Core& core, Time now) {
  const Incident* incident = core.incidents().WithId(id);
  if (incident == nullptr) return absl::NotFoundError("the incident is over");
  if (order.to == LinkOrder::To::kLook) return absl::OkStatus();
  if (HasChangedSince(*incident, order.as_of, core.clock()))
    return WithCode(ErrorCode::kChanged, absl::AlreadyExistsError("the incident has changed"));
  const std::string agent = incident->agent();
  const AuditLog::Acting acting(core.audit(), "an acknowledgement link");
  if (order.to == LinkOrder::To::kAcknowledge)
    return core.Acknowledge(agent, std::string(kByLink), "", now);
  if (!IsAcknowledgedByLink(*incident, now)) return absl::OkStatus();
  return core.Unacknowledge(agent, std::string(kByLink), "", now);
}

}  // namespace

std::optional<LinkedAgent> FollowLink(const Call& call, int64_t incident,
                                      const std::string& signature, const LinkOrder& order) {
  const auto opening = OpeningOf(call, incident);
  const Links links{"", call.backend.signing_key};
  if (!opening || !EqualInConstantTime(signature, links.Signature(incident, opening->second))) {
    return std::nullopt;
  }
  LinkedAgent linked{opening->first};
  const auto follow = [&](Core& core, Time now) {
    absl::Status status = Obey(order, incident, core, now);
    NoteStanding(linked, incident, core, now);
    return status;
  };
  linked.status =
      order.to == LinkOrder::To::kLook ? call.backend.engine.With(follow) : call.Commit(follow);
  if (linked.watched && !linked.paused && !linked.down_for) NoteEnding(linked, call);
  return linked;
}

}  // namespace heartwatch::operations
