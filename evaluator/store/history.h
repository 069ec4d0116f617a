#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "evaluator/outbox/notification.h"
#include "evaluator/store/database.h"

namespace heartwatch {

struct HistoryQuery {
  std::string agent;             // Empty for all.
  std::optional<int64_t> after;  // The cursor of the page before.
  bool newest_first = false;
  size_t limit = 1000;
  std::string_view type{};   // For events: one of the names of EventType, or empty for all.
  bool queued_only = false;  // For notifications.

  // Whether the caller may see a row. The receiver is empty for an event.
  std::function<bool(const std::string& agent, std::string_view receiver)> visible;
};

template <class Item>
struct HistoryPage {
  std::vector<Item> items;
  std::optional<int64_t> next;
};

struct PastNotification {
  int64_t id = 0;
  Time queued_at;
  std::string agent;
  std::string receiver;
  std::string notice;
  std::string urgency;
  int64_t event = 0;
  std::string progress;
  std::optional<Time> finished_at;
  int64_t attempts = 0;
  std::string answer;

  [[nodiscard]] bool IsPage() const {
    return heartwatch::IsPage(ParseName<Notice>(notice).value_or(Notice::kRecovered));
  }
};

inline constexpr std::string_view kNotificationColumns =
    "id, agent, receiver, at, notice, urgency, event, progress, finished_at, attempts, answer";
PastNotification NotificationIn(const Statement& row);

// Any thread may call these. Events and the audit log come as their public JSON.
absl::StatusOr<HistoryPage<std::string>> ReadEvents(const std::string& address,
                                                    const HistoryQuery& query);
absl::StatusOr<HistoryPage<std::string>> ReadAuditLog(const std::string& address,
                                                      const HistoryQuery& query);
absl::StatusOr<HistoryPage<PastNotification>> ReadNotifications(const std::string& address,
                                                                const HistoryQuery& query);

}  // namespace heartwatch
