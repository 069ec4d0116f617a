#pragma once

#include "evaluator/incidents/pager.h"

// Hands an open incident from those who go off call to those who come on, whether a shift has
// changed or the route has.
namespace heartwatch {

// Notes who is coming, and relieves those who have gone.
void FollowShifts(Incident& incident, const Pager& pager, Time now);
// The same for other steps, on which the incident carries on from where it had got to.
void ChangeSteps(Incident& incident, Escalation steps, const Pager& pager, Time now);

// When the first of those who are coming may be paged, and when told quietly. Each waits for the
// hours of its step.
struct NextRelief {
  Time hand_over_at = kNever;
  Time brief_at = kNever;
};
NextRelief NextReliefOf(const Incident& incident, const Pager& pager, Time now);

void HandOver(Incident& incident, Pager& pager, Time now);
// For an incident that somebody has acknowledged or silenced.
void Brief(Incident& incident, const Hold& hold, Pager& pager, Time now);

}  // namespace heartwatch
