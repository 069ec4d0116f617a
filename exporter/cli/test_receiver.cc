#include <fmt/core.h>

#include "evaluator/load/load.h"
#include "evaluator/notify/courier.h"
#include "exporter/cli/subcommands.h"

namespace heartwatch {
namespace {

Outcome SendAndWait(const std::shared_ptr<const Receiver>& receiver, const Notification& message,
                    const Links& links) {
  Courier courier;
  std::optional<Outcome> outcome;
  courier.Send({receiver->name, receiver, {message}}, links, WallNow(),
               [&](const Outcome& given) { outcome = given; });
  while (!outcome) courier.Poll(1s);
  return *outcome;
}

absl::Status NoSuchReceiver(const Config& config, const std::string& name) {
  const std::vector<std::string> names = KeysOf(config.receivers);
  return absl::NotFoundError(
      fmt::format("unknown receiver '{}'; {}", name,
                  names.empty() ? "none is configured" : "there are: " + Join(names, ", ")));
}

}  // namespace

absl::Status TestReceiver(const std::string& config_file, const std::string& name) {
  const absl::StatusOr<ConfigPtr> config = LoadConfig({config_file, ProcessEnvironment(), "", ""});
  if (!config.ok()) return config.status();
  const auto found = (*config)->receivers.find(name);
  if (found == (*config)->receivers.end()) return NoSuchReceiver(**config, name);

  Notification test = TestNotification(WallNow());
  const Links links{(*config)->external_url, ""};
  const Outcome outcome = SendAndWait(found->second, test, links);
  if (outcome.result == Result::kRetry) {
    return absl::UnavailableError(fmt::format(
        "{} did not take the message ({}). A page would be kept, and tried again until it did.",
        name, outcome.answer));
  }
  if (outcome.result == Result::kRefused) {
    return absl::InvalidArgumentError(
        fmt::format("{} refused the message for good ({}). Check its URL and credentials: a page "
                    "would go on to "
                    "the next step.",
                    name, outcome.answer));
  }
  fmt::print("{} accepted the test message ({})\n", name, outcome.answer);

  // It would escalate the test until someone closed it.
  if (found->second->can.acknowledges) {
    test.notice = Notice::kRecovered;
    fmt::print("resolving it: {}\n", SendAndWait(found->second, test, links).answer);
  }
  return absl::OkStatus();
}

}  // namespace heartwatch
