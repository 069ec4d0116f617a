#pragma once

#include <absl/functional/function_ref.h>

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"
#include "evaluator/policy/gaps.h"

// Opens and closes a job's runs.

namespace heartwatch {

// Whether the report starts a run that is open already.
bool RepeatsOpenRun(const Agent& agent, const Heartbeat& beat, Time at);

// Whether the report names a run that is open.
bool IsOfOpenRun(const Agent& agent, const Heartbeat& beat);

// For any report but a finish. Returns whether it opened a run or renewed one.
bool OpenOrRenewRun(Agent& agent, const Heartbeat& beat, const Clock& clock, const Gaps& gaps,
                    Time at);

// Ends the run and adds it to `ended`, after any that it shows to be lost. Returns whether the run
// was good.
bool FinishRun(Agent& agent, const Heartbeat& beat, const Clock& clock, const Gaps& gaps, Time at,
               std::vector<EndedRun>& ended);

// Gives up the open runs for which `is_lost` is true, and adds them to `ended`.
void LoseRuns(Agent& agent, const Clock& clock, std::vector<EndedRun>& ended,
              absl::FunctionRef<bool(const Run&)> is_lost);

// Gives each open run its `max_runtime` again. Those that have used it up are lost.
void RenewOrLoseRuns(Agent& agent, const Clock& clock, Time now, std::vector<EndedRun>& ended);

// Forgets a doubtful run instead of letting it become overdue.
TimedUpdate DropDoubtfulRun(Agent& agent, Time now);

Time OverdueAt(const Agent& agent, const Run& run, const Gaps& gaps);

// For a job whose only fault is lateness, and which has started a run since: when that run will be
// overdue.
std::optional<Time> CatchingUpUntil(const Agent& agent, const Gaps& gaps);

}  // namespace heartwatch
