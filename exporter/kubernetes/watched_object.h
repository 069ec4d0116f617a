#pragma once

#include "exporter/kubernetes/plan.h"
#include "exporter/kubernetes/reporter.h"
#include "exporter/kubernetes/server.h"
#include "exporter/runtime/clocks.h"

namespace heartwatch::kubernetes {

struct Context {
  const Options& options;
  const Cluster& cluster;
  DeadNodes& nodes;
  Server& server;
  Time watched_until;  // When this watcher last beat, or kNever.
};

// Keeps the agent of one object in step with it: its declaration, its pause and its reports.
class WatchedObject {
 public:
  explicit WatchedObject(Plan plan) : plan_(std::move(plan)) {}

  // `plan` must be for the same agent as before.
  absl::Status Update(const Object& object, Plan plan, const Context& context);

  // Call when the object has gone, or no longer maps to this agent.
  absl::Status Leave(const std::string& key, const Context& context) const;

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] SteadyTime due() const { return due_; }

  // The longest that the agent can go unreported before it pages.
  [[nodiscard]] Duration patience() const { return patience_; }

 private:
  absl::Status Refresh(const Context& context);
  absl::Status Declare(const Object& object, const Context& context);
  absl::Status Begin(const Object& object, const Context& context);
  absl::Status FollowNodes(const Object& object, const Context& context);

  Plan plan_;
  AgentState state_;
  Json declared_;
  std::vector<std::string> nodes_;  // The agents of the dead nodes that it is behind.
  std::unique_ptr<Reporter> reporter_;
  std::optional<bool> suspended_;
  SteadyTime refresh_at_;
  SteadyTime due_;
  Duration patience_ = Duration::max();
};

// Archives an agent, unless it is the file's or another watcher has taken it over.
absl::Status ArchiveOwn(const std::string& id, const Context& context);

}  // namespace heartwatch::kubernetes
