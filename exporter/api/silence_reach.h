#pragma once

#include "exporter/api/call.h"

namespace heartwatch {

// The agents that a silence covers or would cover, by a query's `match` or `silence`, and the
// overview's filters.
struct SilenceReach {
  std::shared_ptr<const FleetSnapshot> snapshot;  // Owns `agents`.
  std::vector<const AgentSummary*> agents;        // Those that are down come first.
  int64_t shared = 0;                             // Left out, as the caller does not control them.
  std::string match;  // What a silence needs to cover them. Empty if it must list them.
};

// A `match` is an id, or else a glob, or if that fits nothing a search.
absl::StatusOr<SilenceReach> ReachOfSilence(const Call& call);

}  // namespace heartwatch
