#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"
#include "evaluator/policy/ended_run.h"

namespace heartwatch {

// Brings the agent's record and its verdict up to `now`, after a report or a timer. Adds the runs
// that it has missed to `ended`.
Upkeep Settle(Agent& agent, const Clock& clock, const Gaps& gaps, Time now,
              std::vector<EndedRun>& ended);

// When to settle it next, after its settings or the clock have changed.
Time SettleAgainAt(Agent& agent, const Clock& clock, const Gaps& gaps, Time now);

// Whether its deadline is one that heartwatch would have acted on before it last stopped. The
// deadline must then come of settings that have changed since.
bool IsDueByNewSettings(const Agent& agent, const Gaps& gaps);

// Whether a heartbeat that has only moved the agent's times, from those given, can be lost in a
// crash without changing a decision.
bool MayStoreLater(const Agent& agent, std::optional<Time> heard_before, Time progress_before,
                   const Gaps& gaps);

}  // namespace heartwatch
