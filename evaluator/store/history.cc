#include "evaluator/store/history.h"

#include <fmt/core.h>

#include "evaluator/store/database.h"

namespace heartwatch {
namespace {

// An engine may fetch all the rows that it is asked for, and few of them may be visible.
constexpr int64_t kRowsAtATime = 1024;

// `select` starts with the id, the agent and the receiver.
template <class Item, class Read>
absl::StatusOr<HistoryPage<Item>> ReadPage(const std::string& address, std::string_view select,
                                           const HistoryQuery& query, Read read) {
  const std::string sql =
      fmt::format("{} WHERE id {} ?1 AND {}{} ORDER BY id {} LIMIT ?3", select,
                  query.newest_first ? "<" : ">", query.agent.empty() ? "?2 = ''" : "agent = ?2",
                  query.type.empty() ? "" : fmt::format(" AND type = '{}'", query.type),
                  query.newest_first ? "DESC" : "");
  return ReadStore(address, [&](Database& database) {
    Statement rows = database.Prepare(sql);
    HistoryPage<Item> page;
    int64_t last_listed = 0;
    int64_t last_read = query.after.value_or(query.newest_first ? INT64_MAX : 0);
    for (int64_t count = kRowsAtATime; count == kRowsAtATime;) {
      count = 0;
      for (rows.With(last_read, query.agent, kRowsAtATime); rows.Step(); ++count) {
        last_read = rows.Integer(0);
        if (query.visible && !query.visible(std::string(rows.Text(1)), rows.Text(2))) continue;
        if (page.items.size() == query.limit) {
          page.next = last_listed;
          return page;
        }
        page.items.push_back(read(rows));
        last_listed = last_read;
      }
    }
    return page;
  });
}

}  // namespace

absl::StatusOr<HistoryPage<std::string>> ReadEvents(const std::string& address,
                                                    const HistoryQuery& query) {
  return ReadPage<std::string>(address, "SELECT id, agent, '', json FROM events", query,
                               [](const Statement& row) { return std::string(row.Text(3)); });
}

absl::StatusOr<HistoryPage<std::string>> ReadAuditLog(const std::string& address,
                                                      const HistoryQuery& query) {
  return ReadPage<std::string>(address, "SELECT id, agent, '', json FROM audit_log", query,
                               [](const Statement& row) { return std::string(row.Text(3)); });
}

PastNotification NotificationIn(const Statement& row) {
  const auto text = [&](int column) { return std::string(row.Text(column)); };
  return {row.Integer(0), row.TimeAt(3).value_or(Time()),
          text(1),        text(2),
          text(4),        text(5),
          row.Integer(6), text(7),
          row.TimeAt(8),  row.Integer(9),
          text(10)};
}

absl::StatusOr<HistoryPage<PastNotification>> ReadNotifications(const std::string& address,
                                                                const HistoryQuery& query) {
  const std::string select = fmt::format("SELECT {} FROM {}notifications{}", kNotificationColumns,
                                         query.queued_only ? "outbox LEFT JOIN " : "",
                                         query.queued_only ? " USING (id)" : "");
  return ReadPage<PastNotification>(address, select, query, NotificationIn);
}

}  // namespace heartwatch
