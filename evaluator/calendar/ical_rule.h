#pragma once

#include <absl/functional/function_ref.h>
#include <absl/time/civil_time.h>

#include "evaluator/calendar/ical_parts.h"

namespace heartwatch::ical {

// Bounds the work on one feed. A step is a day or a time that a rule looks at.
class Steps {
 public:
  void Take(size_t count = 1) {
    taken_ += count;
    if (taken_ > 1'000'000) throw FeedError("its events repeat too many times in all");
  }

 private:
  size_t taken_ = 0;
};

absl::CivilSecond LocalOf(const icaltimetype& time);

// Why the rule is unsupported, or empty. `from_date` says that its start has no time of day.
std::string_view FaultOf(const icalrecurrencetype& rule, bool from_date);

// A range of local times, including both ends.
struct LocalSpan {
  absl::CivilSecond first;
  absl::CivilSecond last;
};

// Visits the repetitions after `start` that lie in `wanted`, in order. UNTIL needs a zone, so it is
// left to the caller. libical's own iterator gives wrong days for some rules, such as a weekly one
// with BYSETPOS, and nothing bounds its search for a day that never comes.
void Repeat(const icalrecurrencetype& rule, absl::CivilSecond start, bool from_date,
            const LocalSpan& wanted, Steps& steps,
            absl::FunctionRef<void(absl::CivilSecond)> visit);

}  // namespace heartwatch::ical
