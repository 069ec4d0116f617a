#pragma once

#include "evaluator/incidents/pager.h"

// Walks an incident's steps, and falls through dead channels. NextDuty says when.

namespace heartwatch {

void FireStep(Incident& incident, Pager& pager, Time now);

// Fires the step with hours at `index` of the ladder's `deferred`, or sends its reminder.
void FireDeferred(Incident& incident, size_t index, Pager& pager, Time now);

// For when the last step's receivers are dead too. Unless someone has taken the page already, it
// goes to the next circle of fall-back receivers.
void FallBack(Incident& incident, Pager& pager, Time now);

void Remind(Incident& incident, Pager& pager, Time now);

}  // namespace heartwatch
