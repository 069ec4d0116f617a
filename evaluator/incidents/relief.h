#pragma once

#include "evaluator/incidents/pager.h"

// Hands an open incident from those who go off call to those who come on, whether a shift has
// changed or the route has.
namespace heartwatch {

// Marks the receivers that have come on call, and relieves those that have gone off.
void FollowShifts(Incident& incident, const Pager& pager, Time now);
// Like FollowShifts, for a change of route. The incident carries on from the same point in the new
// `steps`.
void ChangeSteps(Incident& incident, Escalation steps, const Pager& pager, Time now);
// A hold has taken back the page that handed the incident to `receiver`. So the receiver is coming
// again, as if the hold had begun before its shift.
void UndoHandOver(Incident& incident, const std::string& receiver, const Pager& pager, Time now);

// When the first receiver that has come on call may be paged, and when it may be told quietly. Each
// waits for the hours of its step.
struct NextRelief {
  Time hand_over_at = kNever;
  Time brief_at = kNever;
};
NextRelief NextReliefOf(const Incident& incident, const Pager& pager, Time now);

void HandOver(Incident& incident, Pager& pager, Time now);
// Quietly tells those who come on call about an incident that is acknowledged or silenced.
void Brief(Incident& incident, const Hold& hold, Pager& pager, Time now);

}  // namespace heartwatch
