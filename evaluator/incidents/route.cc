#include "evaluator/incidents/route.h"

namespace heartwatch {

std::vector<std::string> ReceiversOf(const Step& step, const Rotas& rotas, Time wall) {
  std::vector<std::string> receivers = step.notify;
  for (const RotationRef& rotation : step.rotations) {
    const Rotas::OnCall& on_call = rotas.At(rotation.name, wall);
    AddMissing(rotation.next ? on_call.next : on_call.now, receivers);
  }
  return receivers;
}

bool IsOnShift(const std::string& receiver, const Step& step, const Rotas& rotas, Time wall) {
  return std::ranges::any_of(step.rotations, [&](const RotationRef& rotation) {
    return !rotation.next && Contains(rotas.At(rotation.name, wall).now, receiver);
  });
}

Time NextShiftOf(const std::vector<Step>& steps, const Rotas& rotas, Time wall) {
  Time next = kNever;
  for (const Step& step : steps) {
    for (const RotationRef& rotation : step.rotations)
      next = std::min(next, rotas.At(rotation.name, wall).shift.until);
  }
  return next;
}

}  // namespace heartwatch
