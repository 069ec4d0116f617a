#pragma once

#include "evaluator/incidents/pager.h"

// Walks an incident's steps, and falls through dead channels. NextDuty says when.

namespace heartwatch {

void FireStep(Incident& incident, Pager& pager, Time now);

// The step with hours at `index` of the ladder's `deferred`, or its reminder.
void FireDeferred(Incident& incident, size_t index, Pager& pager, Time now);

// The last step is dead too. Unless someone has the page already, it goes to the next circle.
void FallBack(Incident& incident, Pager& pager, Time now);

void Remind(Incident& incident, Pager& pager, Time now);

}  // namespace heartwatch
