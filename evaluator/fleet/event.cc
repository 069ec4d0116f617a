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
  return Dump(json);
}

}  // namespace heartwatch
