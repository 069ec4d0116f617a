#include "exporter/kubernetes/own_agent.h"

#include <fmt/core.h>

#include "evaluator/base/status.h"

namespace heartwatch::kubernetes {
namespace {

constexpr Duration kLongestInterval = 10s;
constexpr Duration kShortestInterval = 500ms;

}  // namespace

absl::Status OwnAgent::Check(const std::string& cluster) {
  due_ = SteadyClock::now() + std::min(state_.interval, kLongestInterval) / 2;
  absl::StatusOr<AgentState> now = server_.Get(options_.id);
  if (!now.ok()) return now.status();
  const bool declared = now->declared_by >= Source::kApi;
  if (state_.known && !declared) return absl::UnavailableError("it has lost the watcher's agent");
  if (!cluster.empty() && !now->cluster.empty() && now->cluster != cluster) {
    return absl::AbortedError(fmt::format(
        "another cluster reports as {0}, and each would archive the other's agents: give this one "
        "a --prefix. If it replaces the other, run: heartwatch archive {0}",
        options_.id));
  }
  state_ = *std::move(now);
  cluster_ = cluster.empty() ? state_.cluster : cluster;
  if (declared) return absl::OkStatus();
  threshold_.reset();
  return Declare(Json::object());
}

absl::Status OwnAgent::Declare(const Json& timing) {
  Json settings{{"kind", Name(Kind::kAlwaysOn)},
                {"description", "Watches Kubernetes. While it is down, nothing there is watched."},
                {"hint",
                 "Check the API server, and: `kubectl get pods -A -l "
                 "app.kubernetes.io/name=heartwatch-kubernetes`"}};
  if (!cluster_.empty()) settings["labels"][std::string(kClusterLabel)] = cluster_;
  settings.update(timing);
  absl::Status status = server_.Declare(options_.id, settings, state_);
  if (!IsRefusal(status)) return status;
  return absl::AbortedError(
      fmt::format("cannot declare the watcher's own agent, {}: {}", options_.id, Cause(status)));
}

// Only a parent that is late holds its dependents' pages. So the agent keeps the threshold from the
// file, but is declared due far sooner. That waits until it beats, since a new schedule is timed
// afresh: a watcher that kept dying at its start would never be missed.
absl::Status OwnAgent::Beat(Duration patience, Health status, const std::string& message) {
  if (!threshold_) {
    if (absl::Status plain = Declare(Json::object()); !plain.ok()) return plain;
    threshold_ = state_.Threshold();
  }
  const Duration interval =
      std::min(*threshold_ / 2, std::clamp(patience / 2, kShortestInterval, kLongestInterval));
  absl::Status timed = Declare(
      {{"interval", FormatDuration(interval)}, {"grace", FormatDuration(*threshold_ - interval)}});
  if (!timed.ok()) return timed;
  due_ = std::min(due_, SteadyClock::now() + state_.interval / 2);
  server_.Queue(options_.id, {{"status", Name(status)},
                              {"message", message},
                              {"version", HEARTWATCH_VERSION},
                              {"last_success", FormatTime(WallNow())}});
  return absl::OkStatus();
}

void OwnAgent::Excuse(const std::string& why) {
  if (why.empty() || why == state_.message) return;
  server_.Queue(options_.id, {{"type", Name(BeatType::kStopped)}, {"message", why}});
}

}  // namespace heartwatch::kubernetes
