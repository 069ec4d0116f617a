#pragma once

#include "evaluator/policy/agent.h"

// The memory that an agent takes beyond its bare record, which its reports and its declaration
// decide.

namespace heartwatch {

// An estimate, in bytes.
size_t FootprintOf(const Agent& agent);
size_t FootprintOf(const Declaration& declaration);

// The report without the parts that would make the agent's record grow. It still says that the
// agent is alive, and whether it has failed.
Heartbeat Slimmed(Heartbeat beat, const Agent& agent);

}  // namespace heartwatch
