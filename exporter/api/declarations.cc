#include "evaluator/config/declarations.h"
#include "evaluator/base/json.h"
#include "evaluator/base/status.h"
#include "evaluator/config/agent_keys.h"
#include "exporter/api/agent_operations.h"
#include "exporter/api/handlers.h"
#include "exporter/ingest/json_fields.h"
#include "exporter/ingest/mend.h"
#include "exporter/ingest/packet.h"

namespace heartwatch {

absl::StatusOr<Declaration> DeclarationIn(const Call& call, const std::string& id) {
  const absl::StatusOr<std::string> body = call.request.ReadBody(kMaxBodyBytes);
  if (!body.ok()) return body.status();
  JsonReader reader;
  // Mended first, so that an `expected_version` of 1.10 keeps its digits.
  const auto json = reader.Parse(Trim(*body).empty() ? "{}" : Mend(*body));
  if (!json.ok()) return json.status();
  return ReadDeclaration(simdjson::minify(*json), Source::kApi, id);
}

Answer PutAgent(Call& call) {
  const absl::StatusOr<std::string> id = ParseAgentId(call.request.path()[2]);
  if (!id.ok()) return Explained("id", id.status());
  if (id->find('*') != std::string::npos) return absl::InvalidArgumentError("id: not a glob");
  absl::StatusOr<Declaration> declaration = DeclarationIn(call, *id);
  if (!declaration.ok()) return declaration.status();
  const absl::StatusOr<bool> created = operations::Declare(
      call, *id, *std::move(declaration),
      {call.request.Header("If-None-Match") == "*", call.request.Header("If-Match")});
  Answer answer = created.ok() ? GetAgent(call) : created.status();
  if (answer.ok() && *created) answer->status = 201;
  return answer;
}

Answer ReplaceKey(Call& call) {
  const absl::Status status = operations::ReplaceKey(call, call.AgentId(2));
  return status.ok() ? GetAgent(call) : status;
}

Answer KeepLearned(Call& call) {
  const absl::StatusOr<absl::TimeZone> zone = call.Zone();
  if (!zone.ok()) return zone.status();
  const bool given = call.request.Query("timezone").has_value();
  const absl::Status status =
      operations::KeepLearned(call, call.AgentId(2), given ? std::optional(*zone) : std::nullopt);
  return status.ok() ? GetAgent(call) : status;
}

Answer GetRouting(Call& call) {
  const std::vector<std::string> tenants = call.caller.ActingTenants();
  if (const std::optional<std::string> chosen = call.request.Query("tenant")) {
    if (!Contains(tenants, *chosen)) return absl::PermissionDeniedError("tenant: not one of yours");
    call.caller.tenant = *chosen;
  }
  const Paging& paging = call.paging();
  Json receivers = Json::array();
  for (const std::string& name : paging.receivers) {
    if (const Receiver* receiver = call.config.FindReceiver(name))
      receivers.push_back({{"name", name}, {"type", receiver->type}});
  }
  Json fields = Json::object();
  for (const AgentKey& key : AgentKeys()) {
    if (key.form_field != FormField::kNone) fields[std::string(key.name)] = Name(key.form_field);
  }
  return JsonResponse(Dump({{"receivers", receivers},
                            {"escalations", KeysOf(paging.escalations)},
                            {"rotations", KeysOf(paging.rotations)},
                            {"calendars", paging.calendars},
                            {"tenants", tenants},
                            {"idPrefix", call.IdPrefix()},
                            {"formFields", fields}}));
}

}  // namespace heartwatch
