#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"
#include "evaluator/policy/ended_run.h"

namespace heartwatch {

// Brings the agent's record and its verdict up to `now`, after a report or a timer. Adds the runs
// that it has missed to `ended`.
TimedUpdate Settle(Agent& agent, const Clock& clock, const Gaps& gaps, Time now,
                   std::vector<EndedRun>& ended);

// Reschedules the agent after its settings or the clock have changed. Returns when to call Settle.
Time SettleAgainAt(Agent& agent, const Clock& clock, const Gaps& gaps, Time now);

// Whether the agent's deadline passed well before heartwatch last stopped, and yet it is not down.
// The deadline must then come from settings that have changed since.
bool IsDueByNewSettings(const Agent& agent, const Gaps& gaps);

// Whether storing a heartbeat can wait, because losing it in a crash would change no decision. For
// one that only moved the agent's times on from `heard_before` and `progress_before`.
bool MayStoreLater(const Agent& agent, std::optional<Time> heard_before, Time progress_before,
                   const Gaps& gaps);

}  // namespace heartwatch
