#pragma once

#include "exporter/kubernetes/options.h"
#include "exporter/kubernetes/server.h"
#include "exporter/runtime/clocks.h"

namespace heartwatch::kubernetes {

// The watcher's own agent, which all the others depend on. It beats only while they are being
// reported, so whatever stops that is this agent's one page.
class OwnAgent {
 public:
  OwnAgent(const Options& options, Server& server) : options_(options), server_(server) {}

  // Declares it if need be. It is Unavailable if heartwatch has lost it since the last call, and
  // Aborted if it is that of another cluster than `cluster`.
  absl::Status Check(const std::string& cluster);

  // `patience` is the least that any agent behind it has.
  absl::Status Beat(Duration patience, Health status, const std::string& message);

  // Says why it is about to be missed, without being a sign of life.
  void Excuse(const std::string& why);

  // The next Check is the first.
  void Forget() { standing_ = {}; }

  [[nodiscard]] bool IsDue() const { return SteadyClock::now() >= due_; }
  void Hurry() { due_ = {}; }
  [[nodiscard]] std::optional<Time> last_beat() const { return standing_.last_success; }

 private:
  absl::Status Declare(const Json& timing);

  const Options& options_;
  Server& server_;
  Standing standing_;
  std::string cluster_;
  std::optional<Duration> threshold_;  // That the file gives it.
  SteadyTime due_;
};

}  // namespace heartwatch::kubernetes
