#pragma once

#include <absl/container/inlined_vector.h>

#include "evaluator/base/time.h"

namespace heartwatch {

struct ClockChange {
  Time at;
  Duration shift{};  // Positive in spring, when a job that follows the clock begins to run earlier.
  uint64_t zone = 0;  // A bit for the group of zones that change together. 0 if the zone was named.
};
using ClockChanges = absl::InlinedVector<ClockChange, 4>;

// The changes after `from` and up to `until`, in order. All are wall times. UTC is the default
// zone, so it stands for an unknown one, and gives the changes of every zone.
ClockChanges PossibleClockChanges(absl::TimeZone zone, Time from, Time until);

}  // namespace heartwatch
