#include "evaluator/base/text.h"
#include "exporter/cli/client.h"
#include "exporter/cli/table.h"

namespace heartwatch {
namespace {

constexpr int64_t kDefaultLimit = 1000;

void PrintEvents(const Json& answer) {
  std::vector<Row> rows{{"ID", "AT", "TYPE", "AGENT", "DETAIL"}};
  for (const Json& event : answer["events"]) {
    const std::string detail =
        TextAt(event, "reason") + TextAt(event, "result") + " " + TextAt(event, "detail");
    rows.push_back({TextAt(event, "id"), TextAt(event, "at"), TextAt(event, "type"),
                    TextAt(event, "agentId"), std::string(Trim(detail))});
  }
  PrintTable(rows);
}

}  // namespace

absl::Status Events(const ClientOptions& client, const Parameters& query) {
  Parameters asked = query;
  const int64_t limit =
      asked["limit"].empty() ? kDefaultLimit : ParseInteger(asked["limit"]).value_or(0);
  if (limit < 1) return absl::InvalidArgumentError("--limit: expected a whole number, 1 or more");
  const bool latest = asked["after"].empty();
  if (latest) asked["order"] = "newest";

  Client api(client);
  absl::StatusOr<Json> answer = api.List("events", asked, static_cast<size_t>(limit));
  if (answer.ok() && latest) {
    std::ranges::reverse((*answer)["events"].get_ref<Json::array_t&>());
    (*answer)["next"] = nullptr;
  }
  return api.Show(answer, PrintEvents);
}

}  // namespace heartwatch
