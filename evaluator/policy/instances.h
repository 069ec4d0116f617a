#pragma once

#include "evaluator/policy/agent.h"
#include "evaluator/policy/gaps.h"

// Keeps the list of an agent's instances, and gives the agent the health of the worst.

namespace heartwatch {

// Finds or adds the instance. If the list is full, it evicts the healthiest, least recently heard.
Instance& InstanceNamed(Agent& agent, const std::string& name);

// Removes an instance that has said `stopped`.
void RetireInstance(Agent& agent, const std::string& name, Time at);

// Gives the agent the health of its worst instance. Call after an instance's health has changed.
void RollUpInstances(Agent& agent);

// Forgets the instances that are silent past their deadline, and notes whether enough are left.
TimedUpdate ForgetInstances(Agent& agent, const Gaps& gaps, Time now);

int64_t NamedInstances(const Agent& agent);

// The instance to name in a page about `reason`. Null if the agent has no instances.
const Instance* InstanceBehind(const Agent& agent, Reason reason);

}  // namespace heartwatch
