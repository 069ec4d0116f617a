#pragma once

#include <string>

#include "evaluator/calendar/rotation.h"
#include "evaluator/outbox/notification.h"

namespace heartwatch {

// The links in messages. Each is empty without an `external_url`.
struct Links {
  static constexpr size_t kKeyBytes = 32;

  std::string external_url;
  std::string signing_key;

  // The link that acknowledges one incident. For pages only: never tickets, digests or tenants.
  [[nodiscard]] std::string Acknowledge(const Delivery& delivery) const;

  // The status page: at the agent, or for a digest at those that are down.
  [[nodiscard]] std::string StatusPage(const Delivery& delivery) const;
  [[nodiscard]] std::string AgentPage(const std::string& agent) const;

  [[nodiscard]] std::string Signature(int64_t incident, Time since) const;
  // Signs the link to a rotation's feed. The link stops working if the rotation gets another owner.
  [[nodiscard]] std::string Signature(const Rotation& rotation) const;
};

}  // namespace heartwatch
