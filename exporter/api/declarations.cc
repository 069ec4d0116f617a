#include <fmt/core.h>

#include "evaluator/base/crypto.h"
#include "evaluator/base/json.h"
#include "evaluator/base/status.h"
#include "evaluator/config/declarations.h"
#include "exporter/api/handlers.h"
#include "exporter/ingest/json_fields.h"
#include "exporter/ingest/mend.h"
#include "exporter/ingest/packet.h"

namespace heartwatch {
namespace {

absl::StatusOr<Declaration> DeclarationIn(const Call& call, const std::string& id) {
  const absl::StatusOr<std::string> body = call.request.ReadBody(kMaxBodyBytes);
  if (!body.ok()) return body.status();
  JsonReader reader;
  // Mended first, so that an `expected_version` of 1.10 keeps its digits.
  const auto json = reader.Parse(Trim(*body).empty() ? "{}" : Mend(*body));
  if (!json.ok()) return json.status();
  return ReadDeclaration(simdjson::minify(*json), Source::kApi, id);
}

const Declaration* ByApi(const Agent* agent) {
  const bool declared = agent != nullptr && agent->settings->declared_by == Source::kApi;
  return declared ? agent->declaration.get() : nullptr;
}

}  // namespace

Answer PutAgent(Call& call) {
  const absl::StatusOr<std::string> id = ParseAgentId(call.request.path()[2]);
  if (!id.ok()) return Explained("id", id.status());
  if (id->find('*') != std::string::npos) return absl::InvalidArgumentError("id: not a glob");
  if (!call.caller.Controls(call.config.TenantsOf(*id))) {
    return absl::PermissionDeniedError(
        fmt::format("id: not one that is this tenant's alone, as any that starts with '{}' is",
                    call.IdPrefix()));
  }
  absl::StatusOr<Declaration> declaration = DeclarationIn(call, *id);
  if (!declaration.ok()) return declaration.status();
  declaration->tenant = call.caller.tenant;

  bool created = false;
  const absl::Status status = call.Commit([&](Core& core, Time now) {
    const Declaration* before = ByApi(core.fleet().Find(*id));
    created = before == nullptr;
    if (!created && call.request.Header("If-None-Match") == "*") {
      return absl::AlreadyExistsError("id: already declared");
    }
    if (!created) declaration->notes = before->notes;
    if (declaration->key.empty()) declaration->key = created ? RandomUuid() : before->key;
    return core.Declare(*id, *declaration, call.caller.Who(), now);
  });
  Answer answer = status.ok() ? GetAgent(call) : status;
  if (answer.ok() && created) answer->status = 201;
  return answer;
}

Answer ReplaceKey(Call& call) {
  const absl::Status status = call.ChangeAgent([&](Core& core, const Agent& agent, Time now) {
    if (ByApi(&agent) == nullptr) {
      return absl::FailedPreconditionError("only an agent that the API declares gets a new key");
    }
    Declaration declaration = *agent.declaration;
    declaration.key = RandomUuid();
    return core.Declare(agent.id, std::move(declaration), call.caller.Who(), now);
  });
  return status.ok() ? GetAgent(call) : status;
}

Answer GetRouting(Call& call) {
  const Paging& paging = call.paging();
  Json receivers = Json::array();
  for (const std::string& name : paging.receivers) {
    receivers.push_back({{"name", name}, {"type", call.config.FindReceiver(name)->type}});
  }
  return JsonResponse(Dump({{"receivers", receivers},
                            {"escalations", KeysOf(paging.escalations)},
                            {"idPrefix", call.IdPrefix()}}));
}

}  // namespace heartwatch
