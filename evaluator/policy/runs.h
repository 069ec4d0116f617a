#pragma once

#include <absl/functional/function_ref.h>

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"
#include "evaluator/policy/gaps.h"

// Opens and closes a job's runs.

namespace heartwatch {

// Whether it starts a run that is open already.
bool RepeatsOpenRun(const Agent& agent, const Heartbeat& beat, Time at);

// Whether it names a run that is open.
bool IsOfOpenRun(const Agent& agent, const Heartbeat& beat);

// For any report but a finish. Returns whether it opened a run or renewed one.
bool OpenOrRenewRun(Agent& agent, const Heartbeat& beat, const Clock& clock, const Gaps& gaps,
                    Time at);

// Adds the run to `ended`, after any that it shows to be lost. Returns whether it was good.
bool FinishRun(Agent& agent, const Heartbeat& beat, const Clock& clock, const Gaps& gaps, Time at,
               std::vector<EndedRun>& ended);

// Gives up the open runs that fit, and adds them to `ended`.
void LoseRuns(Agent& agent, const Clock& clock, std::vector<EndedRun>& ended,
              absl::FunctionRef<bool(const Run&)> is_lost);

// Gives each open run its `max_runtime` again. Those that have used it up are lost.
void RenewOrLoseRuns(Agent& agent, const Clock& clock, Time now, std::vector<EndedRun>& ended);

// Forgets a doubtful run instead of letting it become overdue.
Upkeep DropDoubtfulRun(Agent& agent, Time now);

Time OverdueAt(const Agent& agent, const Run& run, const Gaps& gaps);

// If all that is wrong is that it is late, and it has started since: when that run is overdue.
std::optional<Time> CatchingUpUntil(const Agent& agent, const Gaps& gaps);

}  // namespace heartwatch
