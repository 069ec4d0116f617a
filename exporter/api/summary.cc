#include "exporter/api/summary.h"

#include "exporter/api/counts.h"
#include "exporter/api/handlers.h"
#include "exporter/api/service_operations.h"

namespace heartwatch {

Json ServiceJson(const Call& call) {
  Json receivers = Json::array();
  for (const ReceiverStatus& receiver : operations::Receivers(call)) {
    receivers.push_back({{"name", receiver.name},
                         {"type", receiver.type},
                         {"pending", receiver.pending},
                         {"failing", receiver.failing},
                         {"lastAnswer", OrNull(receiver.last_answer)}});
  }
  Json json = NewObject(20);
  json["now"] = FormatTime(call.Wall());
  json["version"] = HEARTWATCH_VERSION;
  json["role"] = Name(call.caller.role);
  json["tenant"] = call.caller.reader().size() == 1 ? Json(call.caller.reader()[0]) : Json();
  json["wholeFleet"] = call.caller.SeesAll();
  json["user"] = call.caller.person ? Json(call.caller.name) : Json();
  json["hasRotations"] = std::ranges::any_of(call.config.rotations, [&](const auto& entry) {
    return call.caller.Sees(entry.second.tenants);
  });
  json["tokensRequired"] = call.config.has_tokens;
  json["storeHealthy"] = call.backend.store.Healthy();
  json["reloadError"] = OrNull(call.caller.SeesAll() ? call.backend.telemetry.ReloadError() : "");
  json["receivers"] = std::move(receivers);
  return json;
}

Answer GetSummary(Call& call) {
  Counts<State> states;
  Counts<Bucket> buckets;
  Counts<Condition> conditions;
  Counts<Reason> reasons;
  call.ScanAgents([&](const Agent& agent, const Core&, Time now) {
    states.Count(StateOf(agent, now));
    buckets.Count(BucketOf(agent, now));
    conditions.Count(ConditionOf(agent, now));
    if (agent.IsDown()) reasons.Count(*agent.holding.First());
    return true;
  });
  Json json = ServiceJson(call);
  json["states"] = states.ToJson();
  json["heartbeatStatuses"] = buckets.ToJson();
  json["late"] = conditions.Of(Condition::kLate);
  json["reasons"] = reasons.ToJson();
  return JsonResponse(Dump(json));
}

}  // namespace heartwatch
