#include <fmt/core.h>

#include "evaluator/base/status.h"
#include "exporter/cli/client.h"
#include "exporter/service/reload_signal.h"

namespace heartwatch {
namespace {

absl::StatusOr<std::string> ReloadThroughApi(const ClientOptions& client) {
  Client api(client);
  const absl::StatusOr<Client::Value> answer = api.Call("POST", "/-/reload");
  if (!answer.ok()) return answer.status();
  return TextOf(*answer, "/changes");
}

}  // namespace

absl::Status ReloadService(const ClientOptions& client, std::optional<int> pid) {
  const absl::StatusOr<std::string> changes = pid ? ReloadBySignal(*pid) : ReloadThroughApi(client);
  // With no answer, it may have been reloaded after all.
  if (absl::IsUnavailable(changes.status())) return changes.status();
  if (!changes.ok()) return Explained("not reloaded", changes.status());
  fmt::print("{}\n", client.json ? Dump({{"reloaded", true}, {"changes", *changes}})
                                 : "reloaded: " + OneLine(*changes));
  return absl::OkStatus();
}

}  // namespace heartwatch
