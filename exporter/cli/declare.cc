#include <fmt/core.h>

#include "evaluator/base/files.h"
#include "evaluator/base/status.h"
#include "evaluator/base/url.h"
#include "evaluator/load/load.h"
#include "exporter/api/handlers.h"
#include "exporter/cli/client.h"
#include "exporter/cli/setting_flags.h"
#include "exporter/ingest/packet.h"

namespace heartwatch {
namespace {

constexpr size_t kLargestList = 8 << 20;

// Each as JSON, with the prefix on its id.
absl::StatusOr<std::vector<std::string>> ReadEntries(const std::string& file,
                                                     const std::string& prefix) {
  const absl::StatusOr<std::string> yaml =
      ReadFile(file == "-" ? "/dev/stdin" : file, kLargestList);
  if (!yaml.ok()) return yaml.status();
  try {
    const Environment environment = ProcessEnvironment();
    Document document(file, *yaml, environment);
    std::vector<std::string> entries;
    for (const Node& entry :
         Node(document, document.root(), "").AsFields({"agents"}).ItemsOf("agents")) {
      Json settings = JsonOf(entry);
      if (!settings.contains("id") || !settings["id"].is_string()) entry.Fail("'id' is required");
      settings["id"] = prefix + settings["id"].get<std::string>();
      entries.push_back(Dump(settings));
    }
    return entries;
  } catch (const ConfigError& error) {
    return absl::InvalidArgumentError(error.what());
  }
}

absl::Status PrintPingUrl(const ClientOptions& client, const absl::StatusOr<Client::Value>& agent,
                          bool with_id) {
  if (client.json || !agent.ok()) return PrintJson(agent);
  fmt::print("{}{}\n", with_id ? TextOf(*agent, "/agentId") + " " : "", TextOf(*agent, "/pingUrl"));
  return absl::OkStatus();
}

// An admin may be anywhere, so the schedule takes the server's zone. That must surprise nobody.
void RemarkOnZone(Client::Value agent) {
  const std::string zone = TextOf(agent, "/schedule/timezone");
  const std::string own = MachineZone().value_or(zone);
  if (zone.empty() || zone == own) return;
  fmt::print(stderr,
             "heartwatch: the schedule is read in {}. If the job runs on this machine, add "
             "--timezone {}\n",
             zone, own);
}

// The body of a request for as many of the entries as fit in one, which it takes off `rest`.
std::string TakeRequest(std::span<const std::string>& rest) {
  std::string json = R"({"agents":[)" + rest.front();
  size_t taken = 1;
  for (; taken < std::min(rest.size(), kMostDeclaredAtOnce) &&
         json.size() + rest[taken].size() < kMaxBodyBytes / 2;
       ++taken)
    (json += ',') += rest[taken];
  rest = rest.subspan(taken);
  return json + "]}";
}

// One entry that is refused does not hold up the rest.
absl::Status DeclareAll(const ClientOptions& client, const DeclareOptions& options) {
  const auto entries = ReadEntries(options.from, options.prefix);
  if (!entries.ok()) return entries.status();
  Client api(client);
  Client reader(client);
  size_t refused = 0;
  for (std::span<const std::string> rest = *entries; !rest.empty();) {
    auto entry = rest.begin();
    const auto results = api.PostList({"/api/declarations", "agents"}, TakeRequest(rest));
    if (!results.ok()) return results.status();
    if (std::ssize(*results) != rest.begin() - entry)
      return absl::UnknownError("unexpected answer");
    for (const Client::Value one : *results) {
      const std::string& sent = *entry++;
      if (const std::string error = TextOf(one, "/error"); !error.empty()) {
        ++refused;
        fmt::print(stderr, "heartwatch: {}: {}\n", OneLine(TextIn(sent, "/id")), OneLine(error));
        continue;
      }
      absl::Status printed = PrintPingUrl(
          client, client.json ? reader.Call("GET", AgentPath(TextOf(one, "/agentId"))) : one, true);
      if (!printed.ok()) return printed;
    }
  }
  if (refused == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("{} of {} were refused", refused, entries->size()));
}

absl::Status KeepLearned(const ClientOptions& client, const std::string& id, Json settings) {
  const Json zone = settings.value("timezone", Json());
  settings.erase("timezone");
  if (!settings.empty())
    return absl::InvalidArgumentError("--keep-learned takes no setting but --timezone");
  const std::string query =
      zone.is_string() ? "?timezone=" + PercentEncode(zone.get<std::string>()) : "";
  Client api(client);
  const absl::StatusOr<Client::Value> agent =
      api.Call("POST", AgentPath(id) + "/keep-learned" + query);
  if (agent.ok()) {
    fmt::print(stderr, "heartwatch: it is now declared to run {}\n",
               TextOf(*agent, "/schedule/words"));
    if (query.empty()) RemarkOnZone(*agent);
  }
  return PrintPingUrl(client, agent, false);
}

}  // namespace

absl::Status Declare(const ClientOptions& client, const DeclareOptions& options,
                     const SettingFlags& flags) {
  const Json settings = SettingsOf(flags);
  if (options.keep_learned) return KeepLearned(client, options.prefix + options.id, settings);
  if (!settings.empty() && (options.new_key || !options.from.empty())) {
    return absl::InvalidArgumentError("--new-key and --from take no settings");
  }
  if (!options.from.empty()) return DeclareAll(client, options);
  Client api(client);
  const std::string path = AgentPath(options.prefix + options.id);
  const absl::StatusOr<Client::Value> agent =
      options.new_key ? api.Call("POST", path + "/key") : api.Send("PUT", path, settings);
  if (agent.ok() && HasScheduleWithoutZone(settings)) RemarkOnZone(*agent);
  return PrintPingUrl(client, agent, false);
}

}  // namespace heartwatch
