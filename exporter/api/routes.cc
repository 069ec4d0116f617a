#include "exporter/api/routes.h"

#include <fmt/core.h>

#include <atomic>

#include "exporter/api/bulk.h"
#include "exporter/api/handlers.h"
#include "exporter/api/intake.h"
#include "exporter/ingest/packet.h"

namespace heartwatch {
namespace {

// Scrapes and listings each take memory and a core, which heartbeats need more.
constexpr int kMostReads = 16;

enum class Access : uint8_t {
  kOpen,  // Or the handler checks a secret in the path.
  kPage,  // As kRead, but a link from another site may lead here.
  kIngest,
  kRead,
  kAdmin,
};

struct Rule {
  std::string_view method;  // Empty for any.
  std::string_view path;
  Access access;
  Answer (*handler)(Call&);

  // All that an admin route takes, with spaces between. It refuses any other name.
  std::string_view parameters{};
  std::string_view fields{};
  size_t most_bytes = kMaxBodyBytes;
};

// In place of the names, where the handler knows them and refuses the rest itself.
constexpr std::string_view kHandlerChecks = "*";

constexpr auto kRules = std::to_array<Rule>({
    {"POST", "api/heartbeats", Access::kIngest, PostHeartbeats},
    {"", "ping/**", Access::kOpen, HealthchecksPing},
    {"", "api/push/**", Access::kOpen, UptimeKumaPush},
    {"POST", "api/heartbeats/alertmanager/*", Access::kIngest, PostAlertmanagerWebhook},
    {"GET", "metrics", Access::kRead, GetMetrics},
    {"GET", "api/summary", Access::kRead, GetSummary},
    {"GET", "api/agents", Access::kRead, ListAgents},
    {"GET", "api/agents/*", Access::kRead, GetAgent},
    {"PUT", "api/agents/*", Access::kAdmin, PutAgent, "", kHandlerChecks},
    {"POST", "api/agents/*/key", Access::kAdmin, ReplaceKey},
    {"GET", "api/routing", Access::kAdmin, GetRouting},
    {"DELETE", "api/agents/*", Access::kAdmin, ArchiveAgent, "purge"},
    {"POST", "api/agents/*/ack", Access::kAdmin, AcknowledgeAgent},
    {"POST", "api/agents/*/pause", Access::kAdmin, PauseAgent, "manual_resume", "manual_resume"},
    {"POST", "api/agents/*/resume", Access::kAdmin, ResumeAgent},
    {"GET", "api/agents/*/runs", Access::kRead, ListRuns},
    {"GET", "api/agents/*/runs/*/output", Access::kRead, GetRunOutput},
    {"GET", "api/report", Access::kRead, GetReport},
    {"GET", "api/report/summary", Access::kRead, GetReportSummary},
    {"GET", "api/overview", Access::kRead, GetOverview},
    {"GET", "api/selection", Access::kAdmin, GetSelection, kHandlerChecks},
    // With `shared`, a selection can be sent on as it came.
    {"POST", "api/acknowledgements", Access::kAdmin, AcknowledgeAgents, "", "agents shared",
     kMaxListBytes},
    {"GET", "api/schedule", Access::kRead, PreviewSchedule},
    {"GET", "api/archived", Access::kRead, ListArchived},
    {"GET", "api/events", Access::kRead, ListEvents},
    {"GET", "api/notifications", Access::kRead, ListNotifications},
    {"GET", "api/refusals", Access::kRead, ListRefusals},
    {"GET", "api/silences", Access::kRead, ListSilences},
    {"POST", "api/silences", Access::kAdmin, AddSilence, "", "match agents duration comment shared",
     kMaxListBytes},
    {"DELETE", "api/silences/*", Access::kAdmin, RemoveSilence},
    {"GET", "", Access::kPage, GetStatusPage},
    {"GET", "assets/*", Access::kOpen, GetAsset},
    {"GET", "ack/*/*", Access::kOpen, FollowAckLink},
    {"POST", "ack/*/*", Access::kOpen, FollowAckLink},
    {"GET", "-/healthy", Access::kOpen, ProbeHealthy},
    {"GET", "-/ready", Access::kOpen, ProbeReady},
    {"POST", "-/reload", Access::kAdmin, Reload},
});

absl::StatusOr<Caller> Admit(Access access, const Call& call) {
  const Request& request = call.request;
  const Config& config = call.config;
  if (access == Access::kOpen) return Caller();
  if (absl::Status whole = request.CheckBody(); !whole.ok()) return whole;
  if (access != Access::kPage) {
    if (absl::Status site = CheckSameSite(request, config); !site.ok()) return site;
  }
  std::optional<Caller> holder = call.HolderOf(PresentedSecret(request));
  absl::StatusOr<Caller> caller = holder ? *std::move(holder) : AdmitAnyone(request, config);
  Role needed = Role::kRead;
  if (access == Access::kIngest) needed = Role::kIngest;
  if (access == Access::kAdmin) needed = Role::kAdmin;
  if (!caller.ok() || caller->Has(needed)) return caller;
  return absl::PermissionDeniedError(
      fmt::format("this needs a token with the {} role", Name(needed)));
}

// An order that is carried out without one of its terms, such as a silence's `startsAt`, does harm.
absl::Status CheckNames(const Rule& rule, const Call& call) {
  if (rule.parameters != kHandlerChecks) {
    if (absl::Status known = call.CheckQuery(SplitWords(rule.parameters)); !known.ok())
      return known;
  }
  if (rule.fields == kHandlerChecks || rule.method == "GET") return absl::OkStatus();
  const absl::StatusOr<std::string_view> body = call.request.ReadBodyAhead(rule.most_bytes);
  return body.ok() ? CheckMembers(*body, SplitWords(rule.fields)) : body.status();
}

Answer Dispatch(const Rule& rule, Request& request, Backend& backend) {
  const ConfigPtr config = backend.engine.config();
  Call call{request, backend, *config, {}};
  absl::StatusOr<Caller> caller = Admit(rule.access, call);
  if (!caller.ok()) {
    NoteUnreadReport(call, caller.status());
    return caller.status();
  }
  call.caller = *std::move(caller);
  if (rule.access == Access::kAdmin) {
    if (absl::Status known = CheckNames(rule, call); !known.ok()) return known;
  }
  if (rule.access != Access::kRead) return rule.handler(call);
  return AsRead([&] { return rule.handler(call); });
}

}  // namespace

bool Fits(std::string_view pattern, std::span<const std::string> path) {
  if (path.size() > 1 && path.back().empty()) path = path.first(path.size() - 1);
  for (size_t i = 0; i < path.size(); ++i) {
    const size_t slash = pattern.find('/');
    const std::string_view wanted = pattern.substr(0, slash);
    if (wanted == "**") return true;
    if (wanted != "*" && wanted != path[i]) return false;
    if (slash == std::string_view::npos) return i + 1 == path.size();
    pattern.remove_prefix(slash + 1);
  }
  return false;
}

Answer AsRead(absl::FunctionRef<Answer()> handle) {
  static std::atomic<int> reads = 0;
  const std::shared_ptr<void> turn(nullptr, [](void*) { --reads; });
  if (++reads > kMostReads) return absl::UnavailableError("too many scrapes and listings at once");
  Answer answer = handle();
  if (answer.ok() && answer->stream) {
    answer->stream = [turn, stream = std::move(answer->stream)](const Sink& sink) { stream(sink); };
  }
  return answer;
}

Response Route(Request& request, Backend& backend) {
  const std::string_view method = request.method() == "HEAD" ? "GET" : request.method();
  std::vector<std::string> allowed;
  for (const Rule& rule : kRules) {
    if (!Fits(rule.path, request.path())) continue;
    if (!rule.method.empty() && rule.method != method) {
      allowed.emplace_back(rule.method);
      continue;
    }
    Answer answer = Dispatch(rule, request, backend);
    if (answer.ok() && rule.access == Access::kAdmin && method != "GET") backend.snapshots.Expire();
    return answer.ok() ? *std::move(answer) : ErrorResponse(answer.status());
  }
  const absl::Status error = allowed.empty()
                                 ? absl::NotFoundError("no such route")
                                 : absl::UnimplementedError("use " + Join(allowed, " or "));
  NoteUnrouted(request, backend, error);
  Response refusal = ErrorResponse(error);
  if (!allowed.empty()) refusal.headers = fmt::format("Allow: {}\r\n", Join(allowed, ", "));
  return refusal;
}

void NoteUnrouted(Request& request, Backend& backend, const absl::Status& error) {
  const ConfigPtr config = backend.engine.config();
  NoteUnreadReport({request, backend, *config, {}}, error);
}

}  // namespace heartwatch
