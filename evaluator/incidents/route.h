#pragma once

#include "evaluator/calendar/rotas.h"
#include "evaluator/policy/settings.h"

// The receivers that a step reaches at a wall time.
namespace heartwatch {

std::vector<std::string> ReceiversOf(const Step& step, const Rotas& rotas, Time wall);
// Whether the receiver is on call in a rotation that the step names. Being next does not count.
bool IsOnShift(const std::string& receiver, const Step& step, const Rotas& rotas, Time wall);
// The next change of shift in any of the steps' rotations, or kNever.
Time NextShiftOf(const std::vector<Step>& steps, const Rotas& rotas, Time wall);

inline bool HasRotations(const std::vector<Step>& steps) {
  return std::ranges::any_of(steps, [](const Step& step) { return !step.rotations.empty(); });
}

// Whether a cover or a calendar can change whom the steps page, or when.
inline bool FollowsCalendars(const std::vector<Step>& steps) {
  return HasRotations(steps) || std::ranges::any_of(steps, [](const Step& step) {
           return step.hours && !step.hours->except.empty();
         });
}

}  // namespace heartwatch
