#include <fmt/core.h>

#include "evaluator/base/status.h"
#include "evaluator/config/resolver.h"
#include "evaluator/load/load.h"
#include "evaluator/policy/heartbeat.h"
#include "exporter/cli/subcommands.h"
#include "exporter/cli/table.h"

namespace heartwatch {

absl::Status CheckConfig(const std::string& file, const std::string& agent) {
  const absl::StatusOr<ConfigPtr> config = LoadConfig({file, ProcessEnvironment(), "", ""});
  if (!config.ok()) return config.status();
  if (agent.empty()) {
    fmt::print("{}: OK (declared agents: {}, match entries: {}, receivers: {})\n", file,
               (*config)->declared.size(), (*config)->matches.size(), (*config)->receivers.size());
    return absl::OkStatus();
  }
  const absl::StatusOr<std::string> id = ParseAgentId(agent);
  if (!id.ok()) return Explained("--agent", id.status());
  std::vector<Row> rows{{"SETTING", "VALUE", "FROM"}};
  Resolver resolver(*config);
  for (const Resolver::Explanation& setting : resolver.Explain(*id)) {
    rows.push_back({std::string(setting.key), setting.value, setting.origin});
  }
  PrintTable(rows);

  std::vector<std::string> as_job;
  for (const Resolver::Explanation& setting : resolver.Explain(*id, /*job=*/true)) {
    const auto same = [&](const Row& row) {
      return row[0] == setting.key && row[1] == setting.value;
    };
    if (std::ranges::none_of(rows, same))
      as_job.push_back(fmt::format("{} {}", setting.key, setting.value));
  }
  if (!as_job.empty()) {
    fmt::print("\nAs a job, first seen through a run or a ping URL: {}\n", Join(as_job, ", "));
  }
  return absl::OkStatus();
}

}  // namespace heartwatch
