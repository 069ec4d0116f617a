#include "exporter/kubernetes/stranding.h"

#include <fmt/core.h>

#include "evaluator/policy/outages.h"

namespace heartwatch::kubernetes {
namespace {

// How long the workload may be short of replicas before it pages.
Duration PatienceOf(const Object& object, const AgentState& state) {
  return object.ready == 0 ? state.Threshold() : state.max_degraded;
}

}  // namespace

Stranding::Stranding(DeadNodes& nodes, const AgentState& state, bool silent)
    : nodes_(nodes), since_(silent ? state.heard : std::nullopt) {}

bool Stranding::Review(const Object& object, const Loss& loss, const AgentState& state, Time now) {
  // Losing the last replica is news, which an acknowledgement of the first node must not cover.
  const bool worse = std::exchange(had_replicas_, object.ready > 0) && object.ready == 0;
  if (!since_ || (loss.explains && !worse)) return false;
  return now >= *std::exchange(since_, std::nullopt) + state.Threshold();
}

bool Stranding::Begin(const Object& object, const Loss& loss, const AgentState& state, Time now,
                      Reports& reports) {
  // An agent declared in the file keeps its own parents, and one that has already paged stays
  // apart.
  if (since_ || !loss.explains || state.declared_by != Source::kApi || state.held_paused ||
      state.degraded_too_long) {
    return false;
  }
  const Duration wait = PatienceOf(object, state) - state.Threshold();
  for (const auto& [node, dead_since] : loss.nodes) {
    const Time fails_at = nodes_.FailsAt(node);
    const bool would_explain = now < Plus(fails_at, kOutlivesParent - 1min);
    // Begin sooner if by the usual time the node would no longer explain the silence.
    const Time at = std::min(dead_since + wait, Plus(fails_at, kOutlivesParent / 2));
    if (would_explain && reports.Reached(at, now)) since_ = now;
  }
  return since_.has_value();
}

void Stranding::Publish(const Object& object, const Loss& loss, const AgentState& state) const {
  if (!since_) return nodes_.Note(object.Key(), {});
  DeadNodes::Casualties casualties;
  const Duration until_page =
      std::min(PatienceOf(object, state), state.Threshold() - PaceFor(state.interval));
  for (const auto& [node, dead_since] : loss.nodes) {
    casualties[node] = {std::max(*since_, dead_since) + until_page, object.ready == 0,
                        fmt::format("{} {}/{} ({} of {} ready)", Name(object.resource),
                                    object.space, object.name, object.ready, object.wanted)};
  }
  nodes_.Note(object.Key(), casualties);
}

}  // namespace heartwatch::kubernetes
