#pragma once

#include <absl/container/inlined_vector.h>

#include "evaluator/base/time.h"

namespace heartwatch {

struct ClockChange {
  Time at;
  Duration shift{};  // Positive in spring, when a job that follows the clock begins to run earlier.
  uint64_t zone = 0;  // One bit, which stands for the zones that always change together, unless its
                      // zone was named.
};
using ClockChanges = absl::InlinedVector<ClockChange, 4>;

// Those after `from` and up to `until`, in order. All are wall times. UTC is the zone of whatever
// names none, so it stands for every zone.
ClockChanges PossibleClockChanges(absl::TimeZone zone, Time from, Time until);

}  // namespace heartwatch
