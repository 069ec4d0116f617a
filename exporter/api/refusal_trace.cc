#include "exporter/api/refusal_trace.h"

#include <fmt/core.h>

#include "evaluator/base/status.h"
#include "exporter/api/ping_operations.h"
#include "exporter/api/router.h"
#include "exporter/cluster/forwarder.h"
#include "exporter/ingest/ping_signal.h"
#include "exporter/ingest/refused_agent.h"

namespace heartwatch {
namespace {

// Of a secret this long, the start tells an operator which it is and a stranger nothing of use.
constexpr size_t kShortestHinted = 16;
constexpr size_t kHintBytes = 4;
constexpr size_t kLongestAddress = 45;

struct ReportRoute {
  std::string_view pattern;
  const char* shown;
  size_t secret_at;  // The segment that holds the key or token. 0 if a header does.
  size_t name_at;    // The segment that may name the agent. 0 if none does.
};

constexpr auto kReportRoutes = std::to_array<ReportRoute>({
    {"api/heartbeats", "/api/heartbeats", 0, 0},
    {"api/heartbeats/alertmanager/*", "/api/heartbeats/alertmanager", 0, 3},
    {"ping", "/ping", 1, 0},  // As an unset variable leaves it.
    {"ping/**", "/ping", 1, 2},
    {"api/push", "/api/push", 2, 0},
    {"api/push/**", "/api/push", 2, 0},
    {"metrics/job/**", "/metrics/job", 0, 2},
    {"metrics/job@base64/**", "/metrics/job", 0, 0},
});

const ReportRoute* ReportRouteOf(const Request& request) {
  return std::ranges::find_if(
      kReportRoutes, [&](const ReportRoute& route) { return Fits(route.pattern, request.path()); });
}

std::string SegmentAt(const Request& request, size_t index) {
  return index > 0 && index < request.path().size() ? request.path()[index] : "";
}

std::string StartOf(std::string_view secret) { return OneLine(secret.substr(0, kHintBytes)) + "…"; }

// A URL that was put together wrongly can have a key where the name should be.
std::string NameInUrl(const Call& call, const std::string& segment) {
  std::string name = ParseAgentId(segment).value_or("");
  if (name.empty() || operations::IsKnownName(call, name)) return name;
  if (ParseSignal(name)) return "";
  const bool like_a_key =
      name.size() >= kShortestHinted && name.find_first_of("0123456789") != std::string::npos;
  return like_a_key && !call.PingHolderOf(name) ? StartOf(name) : name;
}

std::string AddressOf(const Request& request) {
  const std::string_view proxied = request.Header("X-Forwarded-For");
  if (!proxied.empty())
    return Shorten(OneLine(proxied.substr(0, proxied.find(','))), kLongestAddress);
  // The peer is then only another instance.
  if (Forwarder::HasRelayed(request)) return "";
  return std::string(request.PeerAddress());
}

}  // namespace

bool IsReport(const Request& request) { return ReportRouteOf(request) != kReportRoutes.end(); }

void TraceRefusal(const Call& call, const absl::Status& error) {
  const Request& request = call.request;
  const ReportRoute& route = *ReportRouteOf(request);
  RefusedReport report{RefusalCauseOf(error), RefusedAgent(error), Cause(error), route.shown};
  report.address = AddressOf(request);

  const std::string secret =
      route.secret_at == 0 ? PresentedSecret(request) : SegmentAt(request, route.secret_at);
  if (const std::optional<Caller> holder = call.PingHolderOf(secret)) {
    report.sender = holder->agent.empty() ? holder->Who() : "an agent's key";
    report.tenant = holder->tenant;
    if (report.agent.empty()) report.agent = holder->agent;
  } else if (call.config.IsSignInSecret(secret)) {
    report.sender = call.caller.person ? call.caller.Who() : "the proxy's secret";
    report.tenant = call.caller.tenant;
  } else if (route.secret_at != 0 &&
             (secret == report.agent || operations::IsKnownName(call, secret))) {
    report.agent = secret;  // The URL has no secret: it is /ping/{id}.
  } else if (secret.size() >= kShortestHinted) {
    report.sender = "the unknown secret " + StartOf(secret);
  }
  if (report.agent.empty()) report.agent = NameInUrl(call, SegmentAt(request, route.name_at));

  // A secret that was sent as the id is shown as the agent whose key it is, or not at all.
  if (const std::optional<Caller> holder = call.PingHolderOf(report.agent)) {
    report.agent = holder->agent;
  } else if (route.secret_at == 0 && report.agent == secret) {
    report.agent.clear();
  }
  call.backend.telemetry.Trace(report);
}

}  // namespace heartwatch
