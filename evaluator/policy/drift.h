#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"

namespace heartwatch {

// How a job's runs plainly disagree with the schedule that it was given.
struct Drift {
  // Its last runs all came so many hours off their slots, and enough to be paged: the mark of a
  // wrong time zone. Early is negative.
  std::optional<Duration> shift;

  // Any other disagreement, with what would fit, in a sentence.
  std::string words;
};

Drift DriftOf(const Agent& agent, const Clock& clock);

}  // namespace heartwatch
