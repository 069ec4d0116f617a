#include "evaluator/config/declarations.h"
#include "evaluator/base/json.h"
#include "evaluator/base/json_text.h"
#include "evaluator/base/status.h"
#include "evaluator/config/agent_keys.h"
#include "exporter/api/agent_operations.h"
#include "exporter/api/handlers.h"
#include "exporter/ingest/json_fields.h"
#include "exporter/ingest/mend.h"
#include "exporter/ingest/packet.h"

namespace heartwatch {
namespace {

absl::StatusOr<std::string> DeclaredId(std::string_view text) {
  absl::StatusOr<std::string> id = ParseAgentId(text);
  if (!id.ok()) return Explained("id", id.status());
  return id->find('*') == std::string::npos ? id : absl::InvalidArgumentError("id: not a glob");
}

operations::Declaring ReadEntry(simdjson::dom::element entry) {
  const absl::StatusOr<std::string> id = DeclaredId(TextOf(entry, "/id"));
  absl::StatusOr<Declaration> declaration =
      id.ok() ? ReadDeclaration(simdjson::minify(entry), Source::kApi, *id) : id.status();
  if (!declaration.ok()) return {"", {}, declaration.status()};
  return {*id, *std::move(declaration)};
}

}  // namespace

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
  const absl::StatusOr<std::string> id = DeclaredId(call.request.path()[2]);
  if (!id.ok()) return id.status();
  absl::StatusOr<Declaration> declaration = DeclarationIn(call, *id);
  if (!declaration.ok()) return declaration.status();
  const absl::StatusOr<bool> created = operations::Declare(
      call, *id, *std::move(declaration),
      {call.request.Header("If-None-Match") == "*", call.request.Header("If-Match")});
  Answer answer = created.ok() ? GetAgent(call) : created.status();
  if (answer.ok() && *created) answer->status = 201;
  return answer;
}

Answer PostDeclarations(Call& call) {
  const absl::StatusOr<std::string> body = call.request.ReadBody(kMaxBodyBytes);
  JsonReader reader;
  const auto json = body.ok() ? reader.Parse(Mend(*body)) : body.status();
  if (!json.ok()) return json.status();
  if (absl::Status known = CheckMemberNames(*json, std::array{std::string("agents")}); !known.ok())
    return known;
  simdjson::dom::array entries;
  if ((*json)["agents"].get(entries) != simdjson::SUCCESS || entries.size() > kMostDeclaredAtOnce) {
    return absl::InvalidArgumentError(
        fmt::format("agents: expected a list of at most {} entries", kMostDeclaredAtOnce));
  }
  std::vector<operations::Declaring> all;
  for (const simdjson::dom::element entry : entries) all.push_back(ReadEntry(entry));
  if (absl::Status stored = operations::DeclareAll(call, all); !stored.ok()) return stored;
  Json results = Json::array();
  for (const auto& [id, declaration, key] : all) {
    Json& result = results.emplace_back(NewObject(2));
    if (key.ok()) {
      result["agentId"] = id;
      result["pingUrl"] = call.PingUrl(*key);
    } else {
      result["error"] = Cause(key.status());
      result["code"] = Name(ErrorCodeOf(key.status()));
    }
  }
  const bool whole = std::ranges::all_of(all, [](const auto& one) { return one.key.ok(); });
  return JsonResponse(Dump({{"agents", std::move(results)}}), whole ? 200 : 400);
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
