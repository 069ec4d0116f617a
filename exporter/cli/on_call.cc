#include <fmt/core.h>

#include "exporter/cli/client.h"
#include "exporter/cli/table.h"

namespace heartwatch {
namespace {

std::string MembersCell(Client::Value shift) {
  std::vector<std::string> names;
  for (const std::string_view name : shift["members"]) names.emplace_back(name);
  const std::string cover = TextOf(shift, "/cover");
  if (TextOf(shift, "/hole") == "true")
    return Join(names, ", ") + " (all, as the rota names nobody)";
  return Join(names, ", ") + (cover.empty() ? "" : " (cover " + cover + ")");
}

std::string EdgeCell(Client::Value rotation, const std::string& time) {
  const std::optional<Timestamp> at = ParseTimestamp(time);
  const absl::TimeZone zone = LoadZone(TextOf(rotation, "/timezone")).value_or(absl::UTCTimeZone());
  return at ? absl::FormatTime("%a %d %b %H:%M %Z", ToAbsl(at->time), zone) : "";
}

void PrintShifts(Client::Value rotation) {
  std::vector<Row> rows{{"FROM", "UNTIL", "ON CALL"}};
  for (const Client::Value shift : rotation["shifts"]) {
    rows.push_back({EdgeCell(rotation, TextOf(shift, "/from")),
                    EdgeCell(rotation, TextOf(shift, "/until")), MembersCell(shift)});
  }
  PrintTable(rows);
  fmt::print("\nFor a calendar program: {}\n", TextOf(rotation, "/feedUrl"));
}

}  // namespace

absl::Status OnCall(const ClientOptions& client, const std::string& rotation) {
  Client api(client);
  const absl::StatusOr<Client::Value> answer = api.Call("GET", "/api/rotations");
  if (!answer.ok() || (client.json && rotation.empty())) return PrintJson(answer);
  std::vector<Row> rows{{"ROTATION", "ON CALL", "UNTIL", "NEXT", "FROM"}};
  for (const Client::Value one : (*answer)["rotations"]) {
    if (TextOf(one, "/name") == Composed(rotation)) {
      client.json ? PrintJson(one).IgnoreError() : PrintShifts(one);
      return absl::OkStatus();
    }
    rows.push_back({TextOf(one, "/name"), MembersCell(one["now"]),
                    EdgeCell(one, TextOf(one, "/now/until")), MembersCell(one["next"]),
                    EdgeCell(one, TextOf(one, "/next/from"))});
  }
  if (!rotation.empty()) return absl::NotFoundError("no such rotation");
  PrintTable(rows);
  return absl::OkStatus();
}

}  // namespace heartwatch
