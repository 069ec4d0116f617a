#include "exporter/api/routes.h"

#include <fmt/core.h>

#include "exporter/api/bulk.h"
#include "exporter/api/handlers.h"
#include "exporter/http/sign_in.h"
#include "exporter/ingest/packet.h"

namespace heartwatch {
namespace {

// In place of the names, where the handler knows them and refuses the rest itself.
constexpr std::string_view kHandlerChecks = "*";

constexpr auto kRoutes = std::to_array<Route>({
    {"POST", "api/heartbeats", Access::kIngest, PostHeartbeats},
    {"", "ping/**", Access::kOpen, HealthchecksPing},
    {"", "api/push/**", Access::kOpen, UptimeKumaPush},
    {"POST", "api/heartbeats/alertmanager/*", Access::kIngest, PostAlertmanagerWebhook},
    {"GET", "metrics", Access::kRead, GetMetrics},
    {"PUT", "metrics/job|job@base64/**", Access::kIngest, PushGroup},
    {"POST", "metrics/job|job@base64/**", Access::kIngest, PushGroup},
    {"DELETE", "metrics/job|job@base64/**", Access::kIngest, DeleteGroup},
    {"GET", "metrics/pushed", Access::kRead, GetPushedMetrics},
    {"GET", "api/v1/metrics", Access::kRead, ListGroups},
    {"PUT", "api/v1/admin/wipe", Access::kAdmin, WipeGroups},
    {"POST", "api/v1/admin/import", Access::kAdmin, ImportGroups, "", kHandlerChecks},
    {"GET", "api/summary", Access::kRead, GetSummary},
    {"GET", "api/agents", Access::kRead, ListAgents},
    {"GET", "api/agents/*", Access::kRead, GetAgent},
    {"PUT", "api/agents/*", Access::kAdmin, PutAgent, "", kHandlerChecks},
    {"POST", "api/declarations", Access::kAdmin, PostDeclarations, "", kHandlerChecks},
    {"POST", "api/agents/*/key", Access::kAdmin, ReplaceKey},
    {"POST", "api/agents/*/keep-learned", Access::kAdmin, KeepLearned, "timezone"},
    {"GET", "api/routing", Access::kAdmin, GetRouting, "tenant"},
    {"DELETE", "api/agents/*", Access::kAdmin, ArchiveAgent, "purge"},
    {"POST", "api/agents/*/ack", Access::kRespond, AcknowledgeAgent, "asOf"},
    {"DELETE", "api/agents/*/ack", Access::kRespond, UnacknowledgeAgent, "asOf"},
    {"POST", "api/agents/*/pause", Access::kRespond, PauseAgent, "manual_resume", "manual_resume"},
    {"POST", "api/agents/*/resume", Access::kRespond, ResumeAgent},
    {"GET", "api/agents/*/runs", Access::kRead, ListRuns},
    {"GET", "api/agents/*/runs/*/output", Access::kRead, GetRunOutput},
    {"GET", "api/agents/*/explanation", Access::kRead, GetExplanation},
    {"GET", "api/audit", Access::kRead, GetAudit},
    {"POST", "api/replay", Access::kAdmin, ReplayConfig, "days timezone", kHandlerChecks},
    {"POST", "api/agents/*/replay", Access::kAdmin, ReplayDeclaration, "days timezone",
     kHandlerChecks},
    {"GET", "api/report", Access::kRead, GetReport},
    {"GET", "api/report/summary", Access::kRead, GetReportSummary},
    {"GET", "api/overview", Access::kRead, GetOverview},
    {"GET", "api/selection", Access::kRespond, GetSelection, kHandlerChecks},
    // With `shared`, a selection can be sent on as it came.
    {"POST", "api/acknowledgements", Access::kRespond, AcknowledgeAgents, "",
     "agents asOf shared undo", kMaxListBytes},
    {"GET", "api/schedule", Access::kRead, PreviewSchedule},
    {"GET", "api/archived", Access::kRead, ListArchived},
    {"GET", "api/events", Access::kRead, ListEvents},
    {"GET", "api/notifications", Access::kRead, ListNotifications},
    {"GET", "api/refusals", Access::kRead, ListRefusals},
    {"GET", "api/silences", Access::kRead, ListSilences},
    {"GET", "api/silence-preview", Access::kRespond, PreviewSilence, kHandlerChecks},
    {"POST", "api/silences", Access::kRespond, AddSilence, "",
     "match agents duration comment shared startsAt endsAt expectRuns tenant", kMaxListBytes},
    {"DELETE", "api/silences/*", Access::kRespond, RemoveSilence},
    {"GET", "api/rotations", Access::kRead, ListRotations},
    {"POST", "api/rotations/*/covers", Access::kRespond, AddCover, "", "member from until"},
    {"DELETE", "api/rotations/*/covers/*", Access::kRespond, RemoveCover},
    {"GET", "on-call/*/*", Access::kOpen, GetRotationFeed},
    {"GET", "api/audit-log", Access::kRead, ListAuditLog},
    {"GET", "", Access::kPage, GetStatusPage},
    {"GET", "assets/*", Access::kOpen, GetAsset},
    {"GET", "ack/*/*", Access::kOpen, FollowAckLink},
    {"POST", "ack/*/*", Access::kOpen, FollowAckLink},
    {"GET", "-/healthy", Access::kOpen, ProbeHealthy},
    {"GET", "-/ready", Access::kOpen, ProbeReady},
    {"POST", "-/reload", Access::kAdmin, Reload},
});

// All that a watcher's token may use, besides the routes for reports.
constexpr std::array kWatchersHandlers{ListAgents,   GetAgent,   ListRuns,   PutAgent,
                                       ArchiveAgent, PauseAgent, ResumeAgent};

absl::StatusOr<Caller> CallerOf(const Route& route, const Call& call) {
  if (route.access != Access::kPage) {
    if (absl::Status site = CheckSameSite(call.request, call.config); !site.ok()) return site;
  }
  std::string secret = PresentedSecret(call.request);
  if (call.config.IsSignInSecret(secret))
    return SignedIn(call.request, call.config.sign_in.value(), std::move(secret));
  std::optional<Caller> holder = call.HolderOf(std::move(secret));
  return holder ? *std::move(holder) : AdmitAnyone(call.request, call.config);
}

// An order that is carried out without one of its terms, such as a misspelt `startsAt`, does harm.
absl::Status CheckNames(const Route& route, const Call& call) {
  if (route.parameters != kHandlerChecks) {
    if (absl::Status known = call.CheckQuery(SplitWords(route.parameters)); !known.ok())
      return known;
  }
  if (route.fields == kHandlerChecks || route.method == "GET") return absl::OkStatus();
  const absl::StatusOr<std::string_view> body = call.request.ReadBodyAhead(route.most_bytes);
  return body.ok() ? CheckMembers(*body, SplitWords(route.fields)) : body.status();
}

absl::Status Admit(const Route& route, Call& call) {
  absl::StatusOr<Caller> caller = CallerOf(route, call);
  if (!caller.ok()) return caller.status();
  const bool watches = caller->role == Role::kWatcher && IsForWatchers(route);
  if (!caller->TakeRole(watches ? Role::kWatcher : route.role())) {
    if (caller->secret.empty()) return absl::UnauthenticatedError("a token is required");
    return absl::PermissionDeniedError(fmt::format(
        "this needs {}the {} role", caller->person ? "" : "a token with ", Name(route.role())));
  }
  call.caller = *std::move(caller);
  return route.role() >= Role::kResponder ? CheckNames(route, call) : absl::OkStatus();
}

}  // namespace

bool IsForWatchers(const Route& route) { return Contains(kWatchersHandlers, route.handler); }

Api OwnApi() { return {kRoutes, Admit}; }

}  // namespace heartwatch
