#pragma once

#include "evaluator/inquiry/incident_words.h"

namespace heartwatch {

// What is expected of the agent and why, and where its pages go: now, or `at` another wall time.
Sentences ExpectationsOf(const Agent& agent, const Core& core, std::optional<Time> at,
                         const Viewer& viewer);

}  // namespace heartwatch
