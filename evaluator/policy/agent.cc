#include "evaluator/policy/agent.h"

namespace heartwatch {

void MoveBack(Agent& agent, Duration step) {
  if (agent.heard_at) *agent.heard_at -= step;
  if (agent.snoozed_until) *agent.snoozed_until -= step;
  agent.progress_at -= step;
  agent.known_since -= step;
  if (agent.status == Health::kDegraded) agent.degraded_since -= step;
  for (Time& down : agent.downs) down -= step;
  for (Start& start : agent.starts) start.at -= step;
  for (Run& run : agent.runs) {
    run.started -= step;
    run.renewed -= step;
  }
}

}  // namespace heartwatch
