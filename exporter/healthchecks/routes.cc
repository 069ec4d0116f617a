#include "exporter/healthchecks/routes.h"

#include "exporter/api/routes.h"
#include "exporter/healthchecks/handlers.h"
#include "exporter/ingest/packet.h"

namespace heartwatch::healthchecks {
namespace {

struct Rule {
  std::string_view method;
  std::string_view path;  // After the version.
  Role role;
  Answer (*handler)(KeyedCall&);
};

constexpr auto kRules = std::to_array<Rule>({
    {"GET", "checks", Role::kRead, ListChecks},
    {"POST", "checks", Role::kAdmin, CreateCheck},
    {"GET", "checks/*", Role::kRead, GetCheck},
    {"POST", "checks/*", Role::kAdmin, UpdateCheck},
    {"DELETE", "checks/*", Role::kAdmin, DeleteCheck},
    {"POST", "checks/*/pause", Role::kAdmin, PauseCheck},
    {"POST", "checks/*/resume", Role::kAdmin, ResumeCheck},
    {"GET", "checks/*/pings", Role::kAdmin, ListPings},
    {"GET", "checks/*/pings/*/body", Role::kAdmin, GetPingBody},
    {"GET", "checks/*/flips", Role::kRead, ListFlips},
    {"GET", "channels", Role::kAdmin, ListChannels},
});

// A browser never adds an API key by itself, so any site may use one that it has.
constexpr std::string_view kAnyOrigin =
    "Access-Control-Allow-Origin: *\r\nAccess-Control-Allow-Headers: X-Api-Key, Content-Type\r\n"
    "Access-Control-Allow-Methods: GET, POST, DELETE\r\n";

absl::StatusOr<Caller> Admit(const KeyedCall& call, Role role) {
  if (!call.config.has_tokens) {
    const absl::Status site = CheckSameSite(call.request, call.config);
    return site.ok() ? AdmitAnyone(call.request, call.config) : site;
  }
  std::string key(Trim(call.request.Header("X-Api-Key")));
  if (key.empty() && !call.body.empty()) {
    const auto members = ReadMembers(call.body, Names("api_key"));
    if (members.ok()) key = members->front();
  }
  if (key.empty()) return absl::UnauthenticatedError("missing api key");
  std::optional<Caller> caller = call.HolderOf(std::move(key));
  if (!caller || !caller->Has(role)) return absl::UnauthenticatedError("wrong api key");
  return *std::move(caller);
}

Answer Dispatch(const Rule& rule, KeyedCall& call) {
  if (absl::Status whole = call.request.CheckBody(); !whole.ok()) return whole;
  if (rule.method == "POST") {
    absl::StatusOr<std::string> body = call.request.ReadBody(kMaxBodyBytes);
    if (!body.ok()) return body.status();
    call.body = *std::move(body);
  }
  absl::StatusOr<Caller> caller = Admit(call, rule.role);
  if (!caller.ok()) return caller.status();
  call.caller = *std::move(caller);
  return rule.method == "GET" ? AsRead([&] { return rule.handler(call); }) : rule.handler(call);
}

Answer Find(KeyedCall& call) {
  const auto path = std::span(call.request.path()).subspan(2);
  const std::string_view method = call.request.method() == "HEAD" ? "GET" : call.request.method();
  if (Fits("status", path)) {
    if (!call.backend.store.Healthy()) return absl::UnavailableError("the store is failing");
    return Response(200, kTextType, "OK");
  }
  absl::Status refusal = absl::NotFoundError("no such route");
  for (const Rule& rule : kRules) {
    if (!Fits(rule.path, path)) continue;
    if (method == "OPTIONS") return Response(204, kTextType);
    if (method == rule.method) return Dispatch(rule, call);
    refusal = absl::UnimplementedError("this route does not take that method");
  }
  return refusal;
}

}  // namespace

bool Serves(const Request& request) {
  const std::vector<std::string>& path = request.path();
  return path.size() > 2 && path[0] == "api" && Contains(Names("v1", "v2", "v3"), path[1]);
}

Response Route(Request& request, Backend& backend) {
  const ConfigPtr config = backend.engine.config();
  KeyedCall call{{request, backend, *config, {}}, config, ""};
  Answer answer = Find(call);
  Response response = answer.ok() ? *std::move(answer) : ErrorResponse(answer.status());
  if (config->has_tokens) response.headers += kAnyOrigin;
  return response;
}

}  // namespace heartwatch::healthchecks
