#pragma once

#include <string>
#include <vector>

#include "evaluator/policy/learning/rhythm.h"

namespace heartwatch::learning {

// A rhythm as people would put it. It is read off the forecasts, so the two cannot disagree.
struct RhythmDescription {
  bool regular = false;
  std::string words{};    // Such as "at about 06:45 on Monday to Friday".
  std::string account{};  // Such as "at about 06:45 on each of the last 14 weekdays".
  Duration kept_for{};

  // At most one of these is set, if it expresses the schedule. Cron is in the locale's zone.
  std::optional<Duration> interval{};
  std::vector<std::string> cron{};
  Duration grace{};           // The grace that `interval` or `cron` would need.
  bool names_times = false;   // Its words depend on the zone.
  bool at_set_times = false;  // False if runs come at a pace within busy time, or at an interval.
};

RhythmDescription DescribeRhythm(const Rhythm& rhythm, const Locale& locale);

// Why the job's next run is expected when it is, in a sentence or two.
std::string Explain(const Rhythm& rhythm, const Locale& locale);

}  // namespace heartwatch::learning
