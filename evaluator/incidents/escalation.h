#pragma once

#include "evaluator/incidents/pager.h"

namespace heartwatch {

// Puts the incident before the first of `steps`.
void StartEscalation(Incident& incident, Escalation steps, Time now);

// Fires the steps and reminders that are due, and falls through dead channels. Returns when to be
// called again. The agent must be down and not silenced.
Time Escalate(Incident& incident, Pager& pager, Time now);

// Whether every step has fired and the page has got as far as it can.
bool EscalationIsOver(const Incident& incident);

}  // namespace heartwatch
