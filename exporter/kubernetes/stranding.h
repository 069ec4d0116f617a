#pragma once

#include "exporter/kubernetes/dead_nodes.h"

namespace heartwatch::kubernetes {

// Decides when the watcher stops reporting a workload that dead nodes leave short, and when it
// starts again. A cause explains only silence, so only then can the node's page stand for it.
class Stranding {
 public:
  // `silent` is whether heartwatch already has the workload behind a node.
  Stranding(DeadNodes& nodes, const AgentState& state, bool silent);

  // Ends a silence that the nodes no longer explain. Returns whether it had lasted long enough to
  // page, in which case the workload gets its whole time again to start its Pods.
  bool Review(const Object& object, const Loss& loss, const AgentState& state, Time now);

  // Begins a silence, timed so that it is missed when the workload's own page would be due.
  bool Begin(const Object& object, const Loss& loss, const AgentState& state, Time now,
             Reports& reports);

  // Tells DeadNodes which nodes the workload is behind, and when it would page.
  void Publish(const Object& object, const Loss& loss, const AgentState& state) const;

  [[nodiscard]] bool IsSilent() const { return since_.has_value(); }

 private:
  DeadNodes& nodes_;
  std::optional<Time> since_;
  bool had_replicas_ = false;  // At the last look.
};

}  // namespace heartwatch::kubernetes
