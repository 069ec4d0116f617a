#pragma once

#include "exporter/kubernetes/dead_nodes.h"

namespace heartwatch::kubernetes {

// When one workload falls silent behind its dead nodes, and when it is reported again.
class Stranding {
 public:
  // `silent` is whether heartwatch has it behind a node already.
  Stranding(DeadNodes& nodes, const Standing& standing, bool silent);

  // Ends a silence that the nodes no longer explain. Returns whether it had lasted until its page,
  // after which the workload gets its whole time again to start its Pods.
  bool Review(const Object& object, const Loss& loss, const Standing& standing, Time now);

  // Begins one, if a silence from now would be missed when the workload's own page is due.
  bool Begin(const Object& object, const Loss& loss, const Standing& standing, Time now,
             Reports& reports);

  // Tells the nodes how it stands.
  void Publish(const Object& object, const Loss& loss, const Standing& standing) const;

  [[nodiscard]] bool IsSilent() const { return since_.has_value(); }

 private:
  DeadNodes& nodes_;
  std::optional<Time> since_;
  bool had_replicas_ = false;  // At the last look.
};

}  // namespace heartwatch::kubernetes
