#pragma once

#include <span>

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"
#include "evaluator/policy/gaps.h"

namespace heartwatch {

// Updates an agent's record with a heartbeat received at `now`. A retried report counts only once.
// Adds the runs that it ends to `ended`. `causes` are the agents that its reports pass through.
// Returns whether anything changed besides the times that every heartbeat moves.
bool Absorb(Agent& agent, const Heartbeat& beat, const Clock& clock, const Gaps& gaps, Time now,
            std::vector<EndedRun>& ended, std::span<const Agent* const> causes = {});

}  // namespace heartwatch
