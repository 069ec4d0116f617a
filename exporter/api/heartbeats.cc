#include <fmt/compile.h>

#include "evaluator/base/json.h"
#include "evaluator/base/status.h"
#include "exporter/api/handlers.h"
#include "exporter/api/intake.h"
#include "exporter/ingest/long_strings.h"
#include "exporter/ingest/packet.h"
#include "exporter/ingest/refused_agent.h"

namespace heartwatch {
namespace {

Response Report(const Intake& intake, const absl::Status& stored) {
  if (stored.ok() && intake.refusals().empty()) {
    return JsonResponse(fmt::format(FMT_COMPILE(R"({{"accepted":{}}})"), intake.accepted()));
  }
  Json body{{"accepted", intake.accepted()}};
  // The answer is that of its refusals if they are all of one kind.
  absl::Status whole = intake.refusals().empty() ? stored : intake.refusals().front().error;
  for (const auto& [index, error, taken] : intake.refusals()) {
    body["errors"].push_back(
        {{"index", index}, {"error", Cause(error)}, {"code", Name(ErrorCodeOf(error))}});
    if (error.code() != whole.code()) whole = absl::InvalidArgumentError("");
  }
  if (intake.refused() > intake.refusals().size()) body["refused"] = intake.refused();
  if (!stored.ok()) {
    body["error"] = Cause(stored);
    whole = stored;
  }
  body["code"] = Name(ErrorCodeOf(whole));
  return JsonResponse(Dump(body), stored.ok() && intake.accepted() > 0 ? 400 : HttpStatusOf(whole));
}

// None once the alert has resolved. Alertmanager posts then too, which is when Prometheus has died.
absl::StatusOr<std::optional<Heartbeat>> ReadWatchdogAlert(const Call& call) {
  const absl::StatusOr<std::string> body = call.request.ReadBody(kMaxBodyBytes);
  if (!body.ok()) return body.status();
  const absl::StatusOr<std::string> id = ParseAgentId(call.request.path()[3]);
  if (!id.ok()) return Explained("agent_id", id.status());
  const absl::StatusOr<bool> firing = ReadAlertmanagerWebhook(*body);
  if (!firing.ok()) return firing.status();

  Heartbeat beat;
  beat.agent_id = *id;
  beat.from_alertmanager = true;
  if (absl::Status allowed = MayReport(call.caller, beat, call.config); !allowed.ok())
    return RefusedFor(*id, allowed);
  return *firing ? std::optional(std::move(beat)) : std::nullopt;
}

}  // namespace

Answer PostHeartbeats(Call& call) {
  StringShortener shortener;
  const absl::StatusOr<std::string> body =
      call.request.ReadBody(kMaxBodyBytes, std::ref(shortener));
  Intake intake(call);
  if (!body.ok()) return intake.TakeOne(body.status());
  const absl::Status read = ReadPackets(
      *body, [&](absl::StatusOr<Heartbeat>&& item) { intake.Add(std::move(item)); },
      [&](const std::string&) { return call.caller.secrets(); });
  if (!read.ok()) intake.Add(read);
  const absl::Status stored = intake.Finish();
  return Report(intake, stored);
}

Answer PostAlertmanagerWebhook(Call& call) {
  const absl::StatusOr<std::optional<Heartbeat>> alert = ReadWatchdogAlert(call);
  Intake intake(call);
  if (!alert.ok()) return intake.TakeOne(alert.status());
  if (const std::optional<Heartbeat>& beat = *alert) intake.Add(*beat);
  const absl::Status stored = intake.Finish();
  return Report(intake, stored);
}

}  // namespace heartwatch
