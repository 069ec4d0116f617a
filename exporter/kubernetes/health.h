#pragma once

#include "exporter/kubernetes/agent_state.h"
#include "exporter/kubernetes/cluster.h"

namespace heartwatch::kubernetes {

struct Verdict {
  Health status = Health::kHealthy;
  std::string message;
  bool none_ready = false;
  bool cannot_boot = false;  // No replica is ready, and waiting alone will not mend that.
  bool moved_on = false;     // It is short of replicas, but of other ones than before.
};

// Says how a Deployment, StatefulSet or DaemonSet is doing.
class HealthJudge {
 public:
  // `status` is the last that heartwatch was told.
  explicit HealthJudge(Health status) : status_(status) {}

  Verdict Judge(const Object& object, const Pods& pods, const AgentState& state, Time now,
                Reports& reports);

  [[nodiscard]] bool HasFailed() const { return status_ == Health::kFailed; }

  // Forgets how long none has been ready.
  void StartOver(const Object& object, Time now) {
    status_ = Health::kHealthy;
    none_ready_since_ = object.ready == 0 ? std::optional(now) : std::nullopt;
  }

 private:
  Health WhileNoneIsReady(const AgentState& state, Time now, Reports& reports) const;

  Health status_;
  std::optional<Time> none_ready_since_;
  // When the newest ready Pod was created. Unset before the first look.
  std::optional<Time> newest_ready_;
};

}  // namespace heartwatch::kubernetes
