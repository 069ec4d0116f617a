#include <fmt/core.h>

#include <thread>

#include "evaluator/base/status.h"
#include "exporter/cli/client.h"
#include "exporter/cli/run_fields.h"
#include "exporter/cli/setting_flags.h"
#include "exporter/ingest/free_text.h"

namespace heartwatch {

absl::Status Beat(const ClientOptions& client, Parameters fields,
                  const std::vector<std::string>& values, const SettingFlags& settings) {
  fields["declare"] = OwnDeclaration(settings);
  const std::vector<std::string> secrets = SecretsIn(client);
  const std::string output = fields["output"];
  SetOutput(fields, {CleanOutput(output, secrets), SearchedOf(output, secrets)});
  if (const absl::Status set = SetValues(fields, values); !set.ok()) {
    fmt::print(stderr, "heartwatch: a --value is left out: {}\n", Cause(set));
  }

  // Without an id, the time is what tells a retry from a second start or finish.
  const bool may_be_event =
      !fields["type"].empty() || !fields["status"].empty() || !fields["exit_code"].empty();
  if (may_be_event && fields["timestamp"].empty() && fields["boot_id"].empty())
    fields["timestamp"] = FormatTime(WallNow());
  bool said = false;
  const absl::Status sent = Client(client).Report(fields, [&](Duration wait) {
    if (!std::exchange(said, true)) {
      fmt::print(stderr, "heartwatch: not taken yet; trying again for up to {}\n",
                 client.retry_for);
    }
    std::this_thread::sleep_for(wait);
    return true;
  });
  return Client::WasRefused(sent) ? Explained("the report was refused", sent) : sent;
}

}  // namespace heartwatch
