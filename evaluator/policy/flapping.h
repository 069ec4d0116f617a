#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/policy/agent.h"

namespace heartwatch {

inline constexpr size_t kDownsToFlap = 3;

struct FlapSpans {
  Duration window = 1h;   // Going down kDownsToFlap times within this is flapping.
  Duration up = 15min;    // Flapping ends after this long up...
  Duration down = 15min;  // ...or this long down.
};

// A job's state changes only with a run, so its spans grow with its period.
FlapSpans FlapSpansOf(const Agent& agent, const Clock& clock);

// Whether going down now, after the times in `downs`, is flapping.
bool StartsToFlap(const Agent& agent, const FlapSpans& spans, Time now);

}  // namespace heartwatch
