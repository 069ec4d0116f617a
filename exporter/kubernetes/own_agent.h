#pragma once

#include "exporter/kubernetes/options.h"
#include "exporter/kubernetes/server.h"
#include "exporter/runtime/clocks.h"

namespace heartwatch::kubernetes {

// The watcher's own agent, which all the others depend on. It beats only while they are being
// reported, so whatever stops the reports makes one page, for this agent.
class OwnAgent {
 public:
  OwnAgent(const Options& options, Server& server) : options_(options), server_(server) {}

  // Declares the agent if need be. Returns Unavailable if heartwatch has lost it since the last
  // call, and Aborted if it belongs to another cluster than `cluster`.
  absl::Status Check(const std::string& cluster);

  // `patience` is the shortest that any agent behind it can go unreported.
  absl::Status Beat(Duration patience, Health status, const std::string& message);

  // Tells heartwatch why the agent is about to be missed, without giving a sign of life.
  void Excuse(const std::string& why);

  // Makes the next Check behave like the first.
  void Forget() { state_ = {}; }

  [[nodiscard]] bool IsDue() const { return SteadyClock::now() >= due_; }
  void Hurry() { due_ = {}; }
  [[nodiscard]] std::optional<Time> last_beat() const { return state_.last_success; }

 private:
  absl::Status Declare(const Json& timing);

  const Options& options_;
  Server& server_;
  AgentState state_;
  std::string cluster_;
  std::optional<Duration> threshold_;  // As the configuration file sets it.
  SteadyTime due_;
};

}  // namespace heartwatch::kubernetes
