#include "exporter/metrics/agent_sample.h"

namespace heartwatch {

AgentSample::AgentSample(const Agent& agent, const Core& core, Time now)
    : id(agent.id),
      version(agent.version),
      settings(agent.settings),
      age(now - agent.SilentSince()),
      deadline(agent.deadline),
      heard_at(agent.heard_at),
      last_success(agent.last_success),
      consecutive_failures(agent.consecutive_failures),
      run_duration(agent.run_duration),
      restarts_in_window(RestartsInWindow(agent, now)),
      restarts_total(agent.restarts_total),
      reason(agent.holding.First()),
      bucket(BucketOf(agent, now)),
      state(StateOf(agent, now)),
      status(agent.status),
      suppressed(agent.IsDown() &&
                 (core.IsAcknowledged(agent, now) || core.IsSilenced(agent, now))),
      drifted(agent.HasDrifted()) {}

}  // namespace heartwatch
