#pragma once

#include "evaluator/schedule/time_fields.h"

namespace heartwatch {

// The time from `start` until the zone's next clock change, in which its offset is constant.
class Stretch {
 public:
  Stretch(Time start, absl::TimeZone zone);

  [[nodiscard]] Time end() const { return end_; }  // kNever, if the clock changes no more.

  // These use this stretch's offset, even for a time outside it.
  [[nodiscard]] LocalTime ToLocal(Time time) const {
    return LocalTime(time.time_since_epoch() + offset_);
  }
  [[nodiscard]] Time FromLocal(std::optional<LocalTime> local) const {
    return local ? Time(local->time_since_epoch() - offset_) : kNever;
  }

 private:
  Time end_ = kNever;
  Duration offset_;
};

// The first run after `after`, for a scheduler that starts a repeated time in its first pass only.
// It starts a skipped time just after the jump if it `catches_up`.
Time NextOnce(const TimeFields& calendar, Time after, absl::TimeZone zone, bool catches_up);

// The first time after `after` at which the clock shows a match.
Time NextShown(const TimeFields& calendar, Time after, absl::TimeZone zone);

}  // namespace heartwatch
