#include <fmt/core.h>

#include "evaluator/base/json.h"
#include "evaluator/base/status.h"
#include "exporter/api/handlers.h"
#include "exporter/api/intake.h"
#include "exporter/api/ping_operations.h"
#include "exporter/ingest/long_output.h"
#include "exporter/ingest/packet.h"
#include "exporter/ingest/ping.h"
#include "exporter/ingest/refused_agent.h"

namespace heartwatch {
namespace {

constexpr size_t kLongestMethod = 10;

// If a ping has no right to its agent, both services answer that there is no such agent. Such an
// error is marked, and keeps its real cause for the operator.
constexpr const char* kConcealedPayload = "heartwatch/concealed";

absl::Status Concealed(absl::Status error) {
  error.SetPayload(kConcealedPayload, {});
  return error;
}

bool IsConcealed(const absl::Status& error) {
  return error.GetPayload(kConcealedPayload).has_value();
}

absl::Status UnknownKey() { return Concealed(absl::UnauthenticatedError("unknown key or token")); }

absl::Status NoSignal() {
  return Concealed(absl::InvalidArgumentError("the path goes on with something that is no signal"));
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
  std::optional<Caller> holder = call.PingHolderOf(path[1]);
  if (!holder && call.config.has_tokens && !call.config.anonymous_ingest) return UnknownKey();
  const bool by_key = holder && !holder->agent.empty();
  const bool by_token = holder && !by_key;
  const size_t signal_at = by_token ? 3 : 2;
  const std::optional<PingUrl> url = UrlFrom(call.request, signal_at);
  if (!url) return NoSignal();
  const bool create = url->Find("create") == "1";

  if (holder) {
    call.caller = *std::move(holder);
    call.caller.secret = path[1];
  } else {
    absl::StatusOr<Caller> anyone = AdmitAnyone(call.request, call.config);
    if (!anyone.ok()) return anyone.status();
    if (absl::Status site = CheckSameSite(call.request, call.config); !site.ok()) return site;
    call.caller = *std::move(anyone);
  }
  if (!call.caller.Has(Role::kIngest))
    return Concealed(absl::PermissionDeniedError("this needs a token with the ingest role"));
  if (by_key) return Target{call.caller.agent, *url, create};

  const std::string name = call.AgentId(signal_at - 1);
  if (name.empty()) return absl::InvalidArgumentError("invalid url format");
  absl::StatusOr<std::string> id = operations::IdMeantBy(call, name);
  if (absl::IsNotFound(id.status()) && (create || !by_token)) {
    // A UUID in place of an id is a key that heartwatch does not know, and must not become a label.
    if (!create && IsUuid(name)) return UnknownKey();
    id =
        ParseAgentId(call.caller.Sees(call.config.TenantsOf(name)) ? name : call.IdPrefix() + name);
  }
  if (!id.ok()) return absl::IsNotFound(id.status()) ? Concealed(id.status()) : id.status();
  return Target{*std::move(id), *url, create};
}

// Takes the ping for the agent `id` that `read` makes of the body. Returns whether it made the
// agent.
absl::StatusOr<bool> TakePing(const Call& call, const std::string& id,
                              absl::FunctionRef<absl::StatusOr<Heartbeat>(std::string_view)> read) {
  Intake intake(call);
  const auto refuse = [&](const absl::Status& why) { return intake.TakeOne(RefusedFor(id, why)); };
  OutputShortener shortener(kSearchedEndBytes, call.caller.secrets());
  const absl::StatusOr<std::string> body =
      call.request.ReadBody(kMaxBodyBytes, std::ref(shortener));
  absl::StatusOr<Heartbeat> beat = read(body.value_or(""));
  if (!beat.ok()) return refuse(beat.status());
  if (body.ok() && shortener.shortened() && !beat->output.empty())
    beat->output = shortener.Clean(*body);
  if (!body.ok()) {
    if (!beat->SaysFailure()) return refuse(body.status());
    NoteLeftOut(*beat, body.status(), call.caller.secrets());
  }
  beat->agent_id = id;
  beat->via = {
      std::string(Head(call.request.method(), kLongestMethod)),
      std::string(Head(CleanMessage(call.request.Header("User-Agent"), call.caller.secrets()),
                       kMaxUserAgentBytes))};
  if (const absl::Status allowed = MayReport(call.caller, *beat, call.config); !allowed.ok())
    return refuse(Concealed(allowed));
  const absl::Status taken = intake.TakeOne(std::move(beat));
  if (!taken.ok()) return taken;
  return intake.created();
}

Response HealthchecksError(const absl::Status& error) {
  const absl::Status shown = IsConcealed(error) ? absl::NotFoundError("not found") : error;
  return WithCodeHeader({HttpStatusOf(shown), kTextType, Cause(shown)}, shown);
}

// Kuma says 404 to everything. But only a 503 makes a client try again, and a limit must not pass
// for a wrong URL.
Response KumaError(const absl::Status& error) {
  const absl::Status shown =
      IsConcealed(error) ? absl::NotFoundError("Monitor not found or not active.") : error;
  const bool ours = absl::IsUnavailable(shown) || absl::IsResourceExhausted(shown);
  return WithCodeHeader(
      {ours ? HttpStatusOf(shown) : 404, kJsonType, Dump({{"ok", false}, {"msg", Cause(shown)}})},
      shown);
}

}  // namespace

Answer HealthchecksPing(Call& call) {
  const absl::StatusOr<Target> target = FindTarget(call);
  if (!target.ok()) return HealthchecksError(Intake(call).TakeOne(target.status()));
  const absl::StatusOr<bool> made = TakePing(call, target->id, [&](std::string_view body) {
    return ReadPing(target->url, body, call.caller.secrets());
  });
  if (!made.ok()) return HealthchecksError(made.status());
  const bool created = *made && target->create;
  Response response(created ? 201 : 200, kTextType, created ? "Created" : "OK");
  response.headers =
      fmt::format("Ping-Body-Limit: {}\r\nAccess-Control-Allow-Origin: *\r\n", kMaxOutputBytes);
  return response;
}

Answer UptimeKumaPush(Call& call) {
  const std::string& key = call.request.path()[2];
  const std::optional<Caller> holder = call.PingHolderOf(key);
  if (!holder || holder->agent.empty()) return KumaError(Intake(call).TakeOne(UnknownKey()));
  const std::optional<PingUrl> url = UrlFrom(call.request, 3);
  if (!url) return KumaError(Intake(call).TakeOne(NoSignal()));
  call.caller = {*holder, key};
  const absl::StatusOr<bool> made = TakePing(call, call.caller.agent, [&](std::string_view body) {
    return ReadPush(*url, body, call.caller.secrets());
  });
  return made.ok() ? Response(200, kJsonType, R"({"ok":true})") : KumaError(made.status());
}

}  // namespace heartwatch
