#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"
#include "evaluator/policy/gaps.h"

// Tells the report of a new run from one that was sent again, or came out of order.

namespace heartwatch {

// Whether the report starts or finishes a run whose finish has already been heard.
bool RepeatsFinishedRun(const Agent& agent, const Heartbeat& beat, const Clock& clock,
                        const Gaps& gaps, Time at);

// Whether this start may belong to the finish that came just before it.
bool MayBeOvertaken(const Agent& agent, const Heartbeat& start, Time at);

// Records the report as the agent's last finish, so that a retry of it can be recognised.
Finish& RememberFinish(Agent& agent, const Heartbeat& beat, const Gaps& gaps, Time at);

// Notes whether the sender of the last finish without an id has been told to send it again.
void ExpectFinishAgain(Agent& agent, bool expected);

}  // namespace heartwatch
