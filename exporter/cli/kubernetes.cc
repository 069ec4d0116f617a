#include <csignal>

#include "exporter/cli/client.h"
#include "exporter/kubernetes/watcher.h"
#include "exporter/runtime/log.h"

namespace heartwatch {

absl::Status WatchKubernetes(const ClientOptions& client, const kubernetes::Options& given) {
  const absl::StatusOr<kubernetes::Options> options = kubernetes::Complete(given);
  if (!options.ok()) return options.status();
  // It has nothing to save. The first process of a container ignores a signal with no handler.
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { std::_Exit(0); });
  std::signal(SIGPIPE, SIG_IGN);
  StartLog(options->log_format == "json");
  Client api(client);
  absl::Status ended = kubernetes::Watch(*options, std::bind_front(&Client::Exchange, &api));
  FlushLog();
  return ended;
}

}  // namespace heartwatch
