#include "evaluator/store/history.h"

#include "evaluator/base/json.h"
#include "exporter/api/agent_operations.h"
#include "exporter/api/handlers.h"
#include "exporter/api/incident_view.h"
#include "exporter/api/listing.h"
#include "exporter/api/service_operations.h"

namespace heartwatch {
namespace {

absl::StatusOr<HistoryQuery> ReadQuery(const Call& call, std::vector<std::string> names) {
  names.insert(names.end(), {"after", "limit"});
  const absl::Status known = call.CheckQuery(names);
  const absl::StatusOr<size_t> limit = known.ok() ? call.Limit() : known;
  if (!limit.ok()) return limit.status();

  HistoryQuery query;
  query.limit = *limit;
  query.agent = Composed(Trim(call.request.Query("agent").value_or("")));
  const absl::StatusOr<std::optional<int64_t>> after = call.After();
  if (!after.ok()) return after.status();
  query.after = *after;
  const std::string order = call.request.Query("order").value_or("oldest");
  query.newest_first = order == "newest";
  if (!query.newest_first && order != "oldest") {
    return absl::InvalidArgumentError("order: expected oldest or newest");
  }
  if (!call.caller.SeesAll()) {
    query.visible = [&call](const std::string& agent, std::string_view receiver) {
      return (receiver.empty() || MaySeeReceiver(call.caller, call.config, receiver)) &&
             call.caller.Sees(call.config.TenantsOf(agent));
    };
  }
  call.AwaitHistory();
  return query;
}

std::string Cursor(std::optional<int64_t> next) { return Dump(OrNull(next)); }

Answer ListStored(const Call& call, std::string_view name, decltype(ReadEvents) read) {
  const absl::StatusOr<HistoryQuery> query = ReadQuery(call, {"agent", "order"});
  if (!query.ok()) return query.status();
  const auto page = read(call.backend.store_address, *query);
  if (!page.ok()) return page.status();
  return Listing(name, page->items, Cursor(page->next));
}

}  // namespace

Answer ListEvents(Call& call) { return ListStored(call, "events", ReadEvents); }

Answer ListAuditLog(Call& call) { return ListStored(call, "entries", ReadAuditLog); }

// Each is the event that archived it. An id that has come back is no longer archived.
Answer ListArchived(Call& call) {
  absl::StatusOr<HistoryQuery> query = ReadQuery(call, {"q"});
  if (!query.ok()) return query.status();
  const std::string part = Composed(Trim(call.request.Query("q").value_or("")));
  std::set<std::string> listed;
  query->type = Name(EventType::kArchived);
  query->newest_first = true;
  query->visible = [&, visible = query->visible](const std::string& agent, std::string_view) {
    return strcasestr(agent.c_str(), part.c_str()) != nullptr && (!visible || visible(agent, "")) &&
           !operations::IsWatched(call, agent) && listed.insert(agent).second;
  };
  const auto page = ReadEvents(call.backend.store_address, *query);
  if (!page.ok()) return page.status();
  return Listing("archived", page->items, Cursor(page->next));
}

Answer ListNotifications(Call& call) {
  absl::StatusOr<HistoryQuery> query = ReadQuery(call, {"state", "agent", "order"});
  if (!query.ok()) return query.status();
  if (const std::optional<std::string> state = call.request.Query("state")) {
    if (*state != "queued") return absl::InvalidArgumentError("state: expected queued");
    query->queued_only = true;
  }
  auto page = ReadNotifications(call.backend.store_address, *query);
  if (!page.ok()) return page.status();
  operations::AddAttempts(call, page->items);

  std::vector<std::string> items;
  for (const PastNotification& row : page->items) {
    Json json = NewObject();
    json["id"] = row.id;
    json["agentId"] = row.agent;
    json["eventId"] = row.event;
    json["receiver"] = row.receiver;
    json["notification"] = row.notice;
    json["urgency"] = row.urgency;
    json["state"] = row.progress;
    json["queuedAt"] = FormatTime(row.queued_at);
    json["finishedAt"] = OrNull(row.finished_at);
    json["attempts"] = row.attempts;
    json["answer"] = OrNull(row.answer);
    items.push_back(Dump(json));
  }
  return Listing("notifications", items, Cursor(page->next));
}

}  // namespace heartwatch
