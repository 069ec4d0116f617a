#include "exporter/healthchecks/routes.h"

#include "exporter/healthchecks/handlers.h"

namespace heartwatch::healthchecks {
namespace {

Answer GetStatus(Call& call) {
  if (!call.backend.store.Healthy()) return absl::UnavailableError("the store is failing");
  return Response(200, kTextType, "OK");
}

constexpr auto kRoutes = std::to_array<Route>({
    {"GET", "api/v1|v2|v3/checks", Access::kRead, ListChecks},
    {"POST", "api/v1|v2|v3/checks", Access::kAdmin, CreateCheck},
    {"GET", "api/v1|v2|v3/checks/*", Access::kRead, GetCheck},
    {"POST", "api/v1|v2|v3/checks/*", Access::kAdmin, UpdateCheck},
    {"DELETE", "api/v1|v2|v3/checks/*", Access::kAdmin, DeleteCheck},
    {"POST", "api/v1|v2|v3/checks/*/pause", Access::kAdmin, PauseCheck},
    {"POST", "api/v1|v2|v3/checks/*/resume", Access::kAdmin, ResumeCheck},
    {"GET", "api/v1|v2|v3/checks/*/pings", Access::kAdmin, ListPings},
    {"GET", "api/v1|v2|v3/checks/*/pings/*/body", Access::kAdmin, GetPingBody},
    {"GET", "api/v1|v2|v3/checks/*/flips", Access::kRead, ListFlips},
    {"GET", "api/v1|v2|v3/channels", Access::kAdmin, ListChannels},
    {"GET", "api/v1|v2|v3/badges", Access::kRead, ListBadges},
    {"GET", "badge/*/*", Access::kOpen, GetTagBadge},
    {"GET", "badge/*/*/*", Access::kOpen, GetTagBadge},
    {"GET", "b/2|3/*", Access::kOpen, GetCheckBadge},
    {"", "api/v1|v2|v3/status", Access::kOpen, GetStatus},
});

constexpr std::string_view kAnyOrigin =
    "Access-Control-Allow-Origin: *\r\nAccess-Control-Allow-Headers: X-Api-Key, Content-Type\r\n"
    "Access-Control-Allow-Methods: GET, POST, DELETE\r\n";

absl::StatusOr<Caller> CallerOf(const Call& call, std::string_view body) {
  if (!call.config.has_tokens) {
    const absl::Status site = CheckSameSite(call.request, call.config);
    return site.ok() ? AdmitAnyone(call.request, call.config) : site;
  }
  std::string key(Trim(call.request.Header("X-Api-Key")));
  if (key.empty() && !body.empty()) {
    const auto members = ReadMembers(body, Names("api_key"));
    if (members.ok()) key = members->front();
  }
  if (key.empty()) return absl::UnauthenticatedError("missing api key");
  std::optional<Caller> caller = call.HolderOf(std::move(key));
  if (!caller) return absl::UnauthenticatedError("wrong api key");
  return *std::move(caller);
}

absl::Status Admit(const Route& route, Call& call) {
  const absl::StatusOr<std::string_view> body =
      route.method == "POST" ? call.request.ReadBodyAhead(route.most_bytes) : std::string_view();
  absl::StatusOr<Caller> caller = body.ok() ? CallerOf(call, *body) : body.status();
  if (!caller.ok()) return caller.status();
  if (!caller->TakeRole(route.role())) return absl::UnauthenticatedError("wrong api key");
  call.caller = *std::move(caller);
  return absl::OkStatus();
}

}  // namespace

Api ManagementApi() { return {kRoutes, Admit, kAnyOrigin}; }

}  // namespace heartwatch::healthchecks
