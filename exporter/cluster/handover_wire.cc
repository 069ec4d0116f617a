#include "exporter/cluster/handover_wire.h"

#include <fmt/core.h>

#include "evaluator/base/crypto.h"
#include "evaluator/base/json.h"
#include "evaluator/notify/http_client.h"
#include "evaluator/store/database.h"
#include "evaluator/store/records.h"

namespace heartwatch {
namespace {

constexpr const char* kDigestHeader = "Heartwatch-Digest";
constexpr const char* kSignatureHeader = "Heartwatch-Signature";
constexpr size_t kLongestHandover = 256 << 20;

// The prefix keeps this signature apart from the key's other uses.
std::string SignDigest(std::string_view digest, const std::string& key) {
  return HmacSha256Hex(key, fmt::format("handover {}", digest));
}

Json MillisOrNull(const std::optional<Time>& time) {
  return time ? Json(UnixMillis(*time)) : Json();
}

Time TimeOfMillis(const Json& millis) { return Time(Duration(millis.get<int64_t>())); }

// Adds the times that each heartbeat moves, which an agent's stored record lacks.
Json EncodeHanded(const HandedAgent& handed) {
  const Agent agent = *handed.agent;
  return {{"agent", Encode(agent)},
          {"heardAt", MillisOrNull(agent.heard_at)},
          {"lastSuccess", MillisOrNull(agent.last_success)},
          {"progressAt", UnixMillis(agent.progress_at)},
          {"incident", handed.incident ? Encode(*handed.incident) : ""},
          {"recovered", handed.recovered}};
}

HandedAgent DecodeHanded(const Json& json) {
  auto agent = Decode<Agent>(json.at("agent").get<std::string>());
  if (!json.at("heardAt").is_null()) agent.heard_at = TimeOfMillis(json.at("heardAt"));
  if (!json.at("lastSuccess").is_null()) agent.last_success = TimeOfMillis(json.at("lastSuccess"));
  agent.progress_at = TimeOfMillis(json.at("progressAt"));
  const std::string incident = json.at("incident");
  return {agent, incident.empty() ? Packed<Incident>() : Decode<Incident>(incident),
          json.at("recovered")};
}

// Each record is a string, in the form that the store gives it.
std::string EncodeHandover(const Handover& handover) {
  Json agents = Json::array();
  for (const HandedAgent& one : handover.agents) agents.push_back(EncodeHanded(one));
  Json unsent = Json::array();
  for (const PackedNotification& one : handover.unsent) unsent.push_back(Encode(*one));
  return Dump(
      {{"storedAt", UnixMillis(handover.stored_at)}, {"agents", agents}, {"unsent", unsent}});
}

Handover DecodeHandover(std::string_view text) {
  const Json json = Json::parse(text);
  Handover handover{TimeOfMillis(json.at("storedAt"))};
  for (const Json& one : json.at("agents")) handover.agents.push_back(DecodeHanded(one));
  for (const Json& one : json.at("unsent"))
    handover.unsent.emplace_back(Decode<Notification>(one.get<std::string>()));
  return handover;
}

}  // namespace

bool SendHandover(const Handover& handover, const std::string& url, const std::string& key) {
  HttpRequest request;
  request.url = url + "/-/handover";
  request.body = EncodeHandover(handover);
  const std::string digest = Hex(Sha256(request.body));
  request.headers = {fmt::format("{}: {}", kDigestHeader, digest),
                     fmt::format("{}: {}", kSignatureHeader, SignDigest(digest, key))};
  request.direct = true;
  const int64_t status = HttpClient().Fetch(request).status;
  return status != 0 && status < 500;
}

std::optional<Handover> ReadHandover(Request& request, const std::string& key) try {
  const std::string digest(request.Header(kDigestHeader));
  if (key.empty() ||
      !EqualInConstantTime(request.Header(kSignatureHeader), SignDigest(digest, key)))
    return std::nullopt;
  const absl::StatusOr<std::string> body = request.ReadBody(kLongestHandover);
  if (!body.ok() || Hex(Sha256(*body)) != digest) return std::nullopt;
  return DecodeHandover(*body);
} catch (const Json::exception&) {
  return std::nullopt;
} catch (const StoreError&) {
  return std::nullopt;
}

}  // namespace heartwatch
