#include "evaluator/fleet/event.h"

#include "evaluator/base/json.h"

namespace heartwatch {

std::string EventJson(const Event& event) {
  Json json = NewObject();
  json["id"] = event.id;
  json["type"] = Name(event.type);
  json["stream"] = event.agent + "!watchdog";
  json["at"] = FormatTime(event.at);
  json["agentId"] = event.agent;
  if (event.type == EventType::kDown || event.type == EventType::kWorsened) {
    json["lastHeartbeatAt"] = OrNull(event.last_heartbeat);
    json["staleSeconds"] = Seconds(event.silent_for);
    json["reason"] = Name(event.reason);
  } else if (event.type == EventType::kRecovered) {
    json["heartbeatRestoredAt"] = OrNull(event.last_heartbeat);
  }
  if (!event.result.empty()) json["result"] = event.result;
  if (!event.detail.empty()) json["detail"] = event.detail;
  if (!event.message.empty()) json["message"] = event.message;
  if (!event.by.empty()) json["by"] = event.by;
  for (const PastHold& hold : event.held) {
    json["held"].push_back({{"by", Name(hold.by)},
                            {"cause", OrNull(hold.cause)},
                            {"from", FormatTime(hold.from)},
                            {"until", OrNull(hold.until)}});
  }
  return Dump(json);
}

Event EventFromJson(std::string_view text) {
  const Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  const auto text_of = [](const Json& object, const char* key) {
    const auto member = object.find(key);
    return member != object.end() && member->is_string() ? member->get<std::string>() : "";
  };
  const auto time_of = [&](const Json& object, const char* key) {
    const std::optional<Timestamp> stamp = ParseTimestamp(text_of(object, key));
    return stamp ? std::optional(stamp->time) : std::nullopt;
  };
  Event event;
  if (!json.is_object()) return event;
  event.id = json.value("id", int64_t{0});
  event.type = ParseName<EventType>(text_of(json, "type")).value_or(EventType::kDeclared);
  event.at = time_of(json, "at").value_or(Time());
  event.agent = text_of(json, "agentId");
  event.reason = ParseName<Reason>(text_of(json, "reason")).value_or(event.reason);
  event.last_heartbeat = time_of(json, "lastHeartbeatAt");
  event.silent_for = Duration(std::llround(json.value("staleSeconds", 0.0) * 1000));
  event.result = text_of(json, "result");
  event.detail = text_of(json, "detail");
  event.message = text_of(json, "message");
  event.by = text_of(json, "by");
  for (const Json& hold : json.value("held", Json::array())) {
    event.held.push_back({ParseName<Hold::By>(text_of(hold, "by")).value_or(Hold::By::kSilence),
                          text_of(hold, "cause"), time_of(hold, "from").value_or(event.at),
                          time_of(hold, "until")});
  }
  return event;
}

}  // namespace heartwatch
