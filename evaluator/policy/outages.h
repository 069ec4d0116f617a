#pragma once

#include <span>

#include "evaluator/policy/agent.h"
#include "evaluator/policy/unheard.h"

// What a cause's own record says of the time in which others could not be heard.

namespace heartwatch {

// An agent that has reported for this long behind a parent that is down does not need it.
inline constexpr Duration kOutlivesParent = 15min;

// Whether it has missed a report while heartwatch listened. One that beats once an interval is a
// little past due much of the time.
bool IsPlainlyLate(const Agent& agent, const Gaps& gaps, Time now);

// The outage that the agent is in, up to now, if it is down or plainly late.
std::optional<Outage> OutageOf(const Agent& agent, const Gaps& gaps, Time now);

// Keeps the outages of `causes` that may have hidden the agent's processes and instances.
void NoteOutagesOf(std::span<const Agent* const> causes, Agent& agent, const Gaps& gaps, Time now);

// The deadline of one of its processes or instances. After an outage, each has an interval at
// least.
Time ReplicaDeadline(const Expectation& expected, const Agent& agent, const Gaps& gaps);

}  // namespace heartwatch
