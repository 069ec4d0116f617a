// `import pushgateway`: copies the groups of a running Pushgateway into a running heartwatch.

#include <fmt/core.h>

#include "evaluator/base/status.h"
#include "exporter/cli/client.h"

namespace heartwatch {
namespace {

constexpr size_t kBytesPerImport = 512 << 10;

// As long as a job of which nothing is known may be silent.
constexpr Duration kLongestSilence = 25h;

struct GroupCounts {
  size_t imported = 0;
  size_t dead = 0;
  size_t refused = 0;
};

// Empty if the group looks alive.
std::string SignOfDeath(Client::Value group) {
  const std::optional<Timestamp> pushed = ParseTimestamp(TextOf(group, "/pushedAt"));
  if (!pushed) return "all its pushes were refused";
  const Duration silence = WallNow() - pushed->time;
  if (silence > kLongestSilence) return fmt::format("last pushed {} ago", RoughDuration(silence));
  return TextOf(group, "/lastPushSuccessful") == "true" ? "" : "its last push was refused";
}

absl::Status SendGroups(Client& client, const std::vector<std::string>& groups,
                        GroupCounts& counts) {
  const absl::StatusOr<Client::Value> answer = client.SendText(
      "POST", "/api/v1/admin/import", R"({"data":[)" + Join(groups, ",") + "]}", "");
  if (!answer.ok()) return answer.status();
  for (const Client::Value group : (*answer)["imported"]) {
    ++counts.imported;
    const std::string sign = SignOfDeath(group);
    if (sign.empty()) continue;
    ++counts.dead;
    fmt::print("Looks dead: {}: {}\n", TextOf(group, "/agentId"), sign);
  }
  for (const Client::Value group : (*answer)["refused"]) {
    ++counts.refused;
    fmt::print(stderr, "Refused: {}: {}\n", OneLine(TextOf(group, "/labels")),
               TextOf(group, "/error"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ImportPushgateway(const ClientOptions& options, const std::vector<std::string>& urls) {
  if (urls.size() != 1) return absl::InvalidArgumentError("expected the URL of one Pushgateway");
  const ClientOptions source_options{urls[0], "", options.ca_file};
  Client source(source_options);
  const absl::StatusOr<Client::Value> listing = source.Call("GET", "/api/v1/metrics");
  if (!listing.ok()) return Explained("the Pushgateway", listing.status());
  simdjson::dom::array groups;
  if ((*listing)["data"].get(groups) != simdjson::SUCCESS)
    return absl::InvalidArgumentError("the Pushgateway: its answer lists no groups");

  Client client(options);
  GroupCounts counts;
  std::vector<std::string> part;
  size_t bytes = 0;
  size_t listed = 0;
  for (const Client::Value group : groups) {
    ++listed;
    bytes += part.emplace_back(simdjson::minify(group)).size();
    if (bytes < kBytesPerImport) continue;
    if (absl::Status sent = SendGroups(client, std::exchange(part, {}), counts); !sent.ok())
      return sent;
    bytes = 0;
  }
  if (absl::Status sent = SendGroups(client, part, counts); !sent.ok()) return sent;
  fmt::print(
      "Groups imported: {}, of which {} look dead. Already up to date: {}.\n"
      "Each is watched from its next push on.\n",
      counts.imported, counts.dead, listed - counts.imported - counts.refused);
  if (counts.refused == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("groups that were refused: {}", counts.refused));
}

}  // namespace heartwatch
