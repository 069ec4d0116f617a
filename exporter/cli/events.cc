#include <fmt/core.h>

#include "evaluator/base/text.h"
#include "exporter/cli/client.h"
#include "exporter/cli/table.h"

namespace heartwatch {
namespace {

Row EventCells(Client::Value event) {
  const auto text = [&](std::string_view pointer) { return TextOf(event, pointer); };
  const std::string by = text("/by").empty() ? "" : "by " + text("/by") + ",";
  std::vector<std::string> parts{text("/reason"), text("/result"), by, text("/detail"),
                                 OneLine(text("/message"))};
  std::erase(parts, "");
  return {text("/id"), text("/at"), text("/type"), text("/agentId"), Join(parts, " ")};
}

}  // namespace

absl::Status Events(const ClientOptions& client, Parameters query) {
  const absl::StatusOr<size_t> limit = LimitOf(query["limit"]);
  if (!limit.ok()) return limit.status();
  const bool latest = query["after"].empty();
  if (latest) query["order"] = "newest";

  std::vector<Row> rows{{"ID", "AT", "TYPE", "AGENT", "DETAIL"}};
  std::vector<std::string> items;
  const auto add = [&](Client::Value event) {
    client.json ? items.push_back(simdjson::minify(event)) : rows.push_back(EventCells(event));
  };
  const absl::StatusOr<std::string> next =
      Client(client).List({"/api/events", "events"}, query, add, *limit);
  if (!next.ok()) return next.status();
  if (latest) {
    std::ranges::reverse(items);
    std::reverse(rows.begin() + 1, rows.end());
  }
  if (client.json) {
    fmt::print("{{\"events\":[{}],\"next\":{}}}\n", Join(items, ","), latest ? "null" : *next);
  } else {
    PrintTable(rows);
  }
  return absl::OkStatus();
}

}  // namespace heartwatch
