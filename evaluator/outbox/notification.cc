#include "evaluator/outbox/notification.h"

#include <fmt/core.h>

#include "evaluator/base/packing.h"
#include "evaluator/outbox/notification_fields.h"

namespace heartwatch {

template class Packed<Notification>;

Notification TestNotification(Time wall) {
  Notification test;
  test.notice = Notice::kTest;
  test.queued_at = test.since = test.event.at = wall;
  test.event.agent = "heartwatch-test";
  test.settings = std::make_shared<const Settings>();
  return test;
}

std::optional<Notification> Delivery::Sole() const {
  Notification last = *members.back();
  if (members.size() == 1 || (IsPage(last.notice) && last.event.agent == first().event.agent))
    return last;
  return std::nullopt;
}

Urgency UrgencyOf(std::span<const PackedNotification> members) {
  Urgency urgency = Urgency::kNormal;
  std::optional<int64_t> ended;
  std::for_each(members.rbegin(), members.rend(), [&](const PackedNotification& packed) {
    const Notification member = *packed;
    if (member.notice == Notice::kRecovered) ended = member.incident;
    if (member.incident != ended) urgency = std::max(urgency, member.urgency);
  });
  return urgency;
}

std::string EmergencyTag(const Delivery& delivery) {
  if (!delivery.receiver || !delivery.receiver->can.cancels ||
      delivery.urgency != Urgency::kEmergency) {
    return "";
  }
  // The time keeps apart the tags of instances that share an account.
  const Notification first = delivery.first();
  const std::optional<Notification> sole = delivery.Sole();
  return sole ? fmt::format("hw{}-{}", UnixMillis(sole->since), sole->incident)
              : fmt::format("hw{}-digest{}", UnixMillis(first.since), first.id);
}

}  // namespace heartwatch
