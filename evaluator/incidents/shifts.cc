// The part of Pager that resolves a step to whoever is on call now.

#include "evaluator/incidents/pager.h"
#include "evaluator/incidents/route.h"

namespace heartwatch {

std::vector<std::string> Pager::ReceiversOf(const Step& step, Time now) const {
  return heartwatch::ReceiversOf(step, rotas_, fleet_.clock().ToWall(now));
}

bool Pager::IsOnShift(const Step& step, const std::string& receiver, Time now) const {
  return heartwatch::IsOnShift(receiver, step, rotas_, fleet_.clock().ToWall(now));
}

bool Pager::IsOnShift(const Ladder& ladder, const std::string& receiver, Time now) const {
  return std::ranges::any_of(*ladder.steps,
                             [&](const Step& step) { return IsOnShift(step, receiver, now); });
}

Time Pager::NextShift(const Ladder& ladder, Time now) const {
  const Clock& clock = fleet_.clock();
  return clock.FromWall(NextShiftOf(*ladder.steps, rotas_, clock.ToWall(now)));
}

Time Pager::NextOpen(const Hours& hours, Time now) const {
  const Clock& clock = fleet_.clock();
  return clock.FromWall(hours.NextOpen(clock.ToWall(now), rotas_.calendars()));
}

bool Pager::KnowsShifts(const Ladder& ladder, Time now) const {
  const auto is_known = [&](const RotationRef& rotation) {
    return rotas_.At(rotation.name, fleet_.clock().ToWall(now)).known;
  };
  return std::ranges::all_of(*ladder.steps, [&](const Step& step) {
    return std::ranges::all_of(step.rotations, is_known);
  });
}

Turn Pager::TurnOf(const Ladder& ladder, const std::string& receiver, Time now) const {
  if (!HasRotations(*ladder.steps)) return Turn::kFixed;
  if (IsOnShift(ladder, receiver, now)) return Turn::kOnShift;
  const bool is_next = std::ranges::any_of(ladder.Fired(), [&](const Step* step) {
    return !Contains(step->notify, receiver) && Contains(ReceiversOf(*step, now), receiver);
  });
  return is_next ? Turn::kStandby : Turn::kFixed;
}

bool Pager::IsOffCall(const Recipient& recipient, Time now) const {
  return recipient.turn == Turn::kRelieved ||
         (recipient.turn == Turn::kVisiting &&
          !rotas_.IsOnCallAnywhere(recipient.receiver, fleet_.clock().ToWall(now)));
}

}  // namespace heartwatch
