#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"

namespace heartwatch {

// How a job's runs plainly disagree with the schedule that it was given.
struct Drift {
  // Set if the last runs all missed their slots by about this much, and by enough to page: the sign
  // of a wrong time zone. Early is negative.
  std::optional<Duration> shift;

  // Any other disagreement, as a sentence that also suggests a schedule.
  std::string words;
};

Drift DriftOf(const Agent& agent, const Clock& clock);

}  // namespace heartwatch
