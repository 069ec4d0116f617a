#pragma once

#include "evaluator/outbox/notification.h"
#include "evaluator/policy/agent.h"
#include "evaluator/policy/gaps.h"

namespace heartwatch {

// The facts behind `reason`. Job output is among them only with `include_output`.
Evidence GatherEvidence(const Agent& agent, Reason reason, const Gaps& gaps, Time now);

}  // namespace heartwatch
