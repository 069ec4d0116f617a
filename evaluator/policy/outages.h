#pragma once

#include <span>

#include "evaluator/policy/agent.h"
#include "evaluator/policy/unheard.h"

// Works out, from a cause's own record, when its dependents could not be heard.

namespace heartwatch {

// An agent that has reported for this long while its parent is down does not need that parent.
inline constexpr Duration kOutlivesParent = 15min;

// Whether the agent has really missed a report while heartwatch listened. IsLate is not enough: an
// agent that beats once an interval is slightly past due much of the time.
bool IsPlainlyLate(const Agent& agent, const Gaps& gaps, Time now);

// The outage that the agent is in, up to now, if it is down or plainly late.
std::optional<Outage> OutageOf(const Agent& agent, const Gaps& gaps, Time now);

// Keeps the outages of `causes` that may have hidden the agent's processes and instances.
void NoteOutagesOf(std::span<const Agent* const> causes, Agent& agent, const Gaps& gaps, Time now);

// The deadline of one of the agent's processes or instances. After an outage, each gets at least
// one interval. Outages that are shorter than its allowance only stop its clock.
Time ReplicaDeadline(const Expectation& expected, const Agent& agent, const Gaps& gaps);

// When the agent's processes and instances count as gone, if none of them is heard any more.
Time AllReplicasGoneAt(const Agent& agent, const Gaps& gaps, Time now);

}  // namespace heartwatch
