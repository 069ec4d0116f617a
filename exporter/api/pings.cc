#include <fmt/core.h>

#include "evaluator/base/json.h"
#include "evaluator/base/status.h"
#include "exporter/api/handlers.h"
#include "exporter/api/intake.h"
#include "exporter/api/slugs.h"
#include "exporter/ingest/packet.h"
#include "exporter/ingest/ping.h"

namespace heartwatch {
namespace {

absl::Status NotFound() { return absl::NotFoundError("not found"); }

// The id of the known agent that a ping means by `name`, which is a slug or an id.
absl::StatusOr<std::string> KnownAs(const Call& call, const Core& core, const std::string& name) {
  for (const std::string& spelling : {name, Lower(name)}) {
    const std::vector<const Agent*> agents = AgentsWithSlug(call, core, spelling);
    if (agents.size() > 1 && agents[0]->settings->slug) {
      return absl::FailedPreconditionError("ambiguous slug");
    }
    if (!agents.empty()) return agents[0]->id;
    const Agent* agent = core.fleet().Find(spelling);
    if (agent != nullptr && call.caller.Sees(agent->settings->tenants)) return spelling;
  }
  return NotFound();
}

// A UUID is the same in either letter case.
std::optional<Caller> PingHolderOf(const Call& call, const std::string& secret) {
  std::optional<Caller> exact = call.HolderOf(secret);
  return !exact && IsUuid(secret) ? call.HolderOf(Lower(secret)) : exact;
}

std::optional<PingUrl> UrlFrom(const Request& request, size_t segment) {
  if (request.path().size() < segment) return std::nullopt;
  return ParsePingUrl(std::span(request.path()).subspan(segment), request.raw_query());
}

struct Target {
  std::string id;
  PingUrl url;
  bool create;
};

// Works out who is pinging for whom, and sets the caller.
absl::StatusOr<Target> FindTarget(Call& call) {
  const std::vector<std::string>& path = call.request.path();
  std::optional<Caller> holder = PingHolderOf(call, path[1]);
  const bool by_key = holder && !holder->agent.empty();
  const bool by_token = holder && !by_key;
  const size_t signal_at = by_token ? 3 : 2;
  const std::optional<PingUrl> url = UrlFrom(call.request, signal_at);
  if (!url) return NotFound();
  const bool create = url->Find("create") == "1";

  if (holder) {
    call.caller = *std::move(holder);
    call.caller.secret = path[1];
  } else {
    if (call.config.has_tokens) return NotFound();
    absl::StatusOr<Caller> anyone = AdmitAnyone(call.request, call.config);
    if (!anyone.ok()) return anyone.status();
    if (absl::Status site = CheckSameSite(call.request, call.config); !site.ok()) return site;
    call.caller = *std::move(anyone);
  }
  if (!call.caller.Has(Role::kIngest)) return NotFound();
  if (by_key) return Target{call.caller.agent, *url, create};

  const std::string name = call.AgentId(signal_at - 1);
  if (name.empty()) return absl::InvalidArgumentError("invalid url format");
  absl::StatusOr<std::string> id =
      call.backend.engine.With([&](const Core& core, Time) { return KnownAs(call, core, name); });
  // A UUID in place of an id is a key that heartwatch does not know, and must not become a label.
  if (absl::IsNotFound(id.status()) && (create || (!by_token && !IsUuid(name)))) {
    id =
        ParseAgentId(call.caller.Sees(call.config.TenantsOf(name)) ? name : call.IdPrefix() + name);
  }
  if (!id.ok()) return id.status();
  return Target{*std::move(id), *url, create};
}

// With `post_only`, a link preview is no ping.
bool IsIgnored(const Call& call, const std::string& id) {
  return call.request.method() != "POST" &&
         call.backend.engine.With([&](Core& core, Time) { return core.SettingsOf(id)->post_only; });
}

// Whether the ping made the agent, and had asked to.
absl::StatusOr<bool> TakePing(Call& call) {
  const absl::StatusOr<Target> target = FindTarget(call);
  if (!target.ok()) return target.status();
  const absl::StatusOr<std::string> body = call.request.ReadBody(
      kMaxBodyBytes, [](std::string& text) { KeepEnds(text, kSearchedEndBytes); });

  absl::StatusOr<Heartbeat> beat = ReadPing(target->url, body.value_or(""), call.caller.secrets());
  if (!beat.ok()) return beat.status();
  if (!body.ok()) {
    if (!beat->SaysFailure()) return body.status();
    NoteLeftOut(*beat, body.status(), call.caller.secrets());
  }
  beat->agent_id = target->id;
  if (!MayReport(call.caller, *beat, call.config).ok()) return NotFound();
  if (IsIgnored(call, target->id)) return false;
  Intake intake(call);
  const absl::Status taken = intake.TakeOne(std::move(beat));
  if (!taken.ok()) return absl::IsResourceExhausted(taken) ? NotFound() : taken;
  return target->create && intake.created();
}

Response KumaError(int status, const std::string& message) {
  return {status, kJsonType, Dump({{"ok", false}, {"msg", message}})};
}

}  // namespace

Answer HealthchecksPing(Call& call) {
  const absl::StatusOr<bool> created = TakePing(call);
  if (!created.ok()) {
    if (!absl::IsUnavailable(created.status())) call.backend.telemetry.CountHeartbeats(0, 1);
    return Response(HttpStatusOf(created.status()), kTextType, Cause(created.status()));
  }
  Response response(*created ? 201 : 200, kTextType, *created ? "Created" : "OK");
  response.headers =
      fmt::format("Ping-Body-Limit: {}\r\nAccess-Control-Allow-Origin: *\r\n", kMaxOutputBytes);
  return response;
}

Answer UptimeKumaPush(Call& call) {
  const std::string& key = call.request.path()[2];
  const std::optional<Caller> holder = PingHolderOf(call, key);
  const std::optional<PingUrl> url = UrlFrom(call.request, 3);
  absl::StatusOr<Heartbeat> beat = absl::NotFoundError("Monitor not found or not active.");
  if (url && holder && !holder->agent.empty()) {
    call.caller = {*holder, key};
    beat = ReadPush(*url, call.caller.secrets());
  }
  if (beat.ok()) {
    beat->agent_id = call.caller.agent;
    if (IsIgnored(call, beat->agent_id)) return Response(200, kJsonType, R"({"ok":true})");
  }

  // Kuma says 404 even when its database fails, but only a 503 makes a client try again.
  const absl::Status taken = Intake(call).TakeOne(std::move(beat));
  if (!taken.ok()) return KumaError(absl::IsUnavailable(taken) ? 503 : 404, Cause(taken));
  return Response(200, kJsonType, R"({"ok":true})");
}

}  // namespace heartwatch
