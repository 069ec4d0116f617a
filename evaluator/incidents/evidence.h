#pragma once

#include "evaluator/fleet/fleet.h"
#include "evaluator/outbox/notification.h"

namespace heartwatch {

// The facts behind `reason`. Job output is among them only with `include_output`.
Evidence GatherEvidence(const Agent& agent, Reason reason, const Fleet& fleet, Time now);

// Fills in only `expectation` and `off_slot`: the learned schedule, or how the runs have drifted.
void AddHistory(const Agent& agent, const Clock& clock, Evidence& evidence);

}  // namespace heartwatch
