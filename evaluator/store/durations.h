#pragma once

#include <optional>
#include <vector>

#include "evaluator/base/time.h"

namespace heartwatch {

struct TimedRun {
  Time ended;
  Duration took;
  bool good = false;
};

// How long a job's runs took. All but `latest` are medians of good runs.
struct RunDurations {
  std::optional<Duration> usual;  // In the range.
  std::optional<Duration> latest;

  // At the end of the range, and before it. They come as a pair.
  std::optional<Duration> recent;
  std::optional<Duration> earlier;
};

// `runs` are those of a range that starts at `from`, and of the time before it, in any order.
RunDurations DurationsOf(std::vector<TimedRun> runs, Time from);

}  // namespace heartwatch
