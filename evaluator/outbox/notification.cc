#include "evaluator/outbox/notification.h"

#include <fmt/core.h>

namespace heartwatch {

std::string EmergencyTag(const Delivery& delivery) {
  if (!delivery.receiver || delivery.receiver->type != ReceiverType::kPushover ||
      delivery.urgency != Urgency::kEmergency) {
    return "";
  }
  // The time keeps apart the tags of instances that share a Pushover application.
  const Notification& first = delivery.first();
  return delivery.members.size() == 1
             ? fmt::format("hw{}-{}", UnixMillis(first.since), first.incident)
             : fmt::format("hw{}-digest{}", UnixMillis(first.since), first.id);
}

}  // namespace heartwatch
