#pragma once

#include <optional>
#include <vector>

#include "evaluator/base/time.h"

namespace heartwatch {

// Relates the core's timeline to the wall clock.
//
// The timeline starts out as wall time, and from then on moves only with steady time. Every age,
// deadline and timer is on it, so a step of the wall clock changes nothing but an offset in here.
// Wall time is for schedules, and for what is shown or sent.
//
//   timeline    10:00 ── 10:01 ── 10:02 ── 10:03
//   wall clock  10:00 ── 10:01 ┐
//                              └─ 11:02 ── 11:03   Ahead() is now 1h, and no deadline moves.
class Clock {
 public:
  // How far the wall clock is ahead of the timeline, from `since` on.
  struct Offset {
    Time since;
    Duration ahead{};
  };

  Clock() = default;

  // Carries on from an earlier run. Only the wall clock can tell how long ago that ended.
  Clock(std::vector<Offset> offsets, std::optional<Time> ended, Time wall);

  // Takes in a reading of both clocks. `uptime` is the steady time since this Clock was made.
  // Returns whether the offset has changed.
  bool Read(Duration uptime, Time wall);

  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] Duration Ahead() const { return offsets_.empty() ? 0s : offsets_.back().ahead; }
  [[nodiscard]] Duration AheadAt(Time time) const;

  // Like AheadAt, but ignores a step of the wall clock that was corrected within minutes.
  [[nodiscard]] Duration LastingAheadAt(Time time) const;

  [[nodiscard]] Time ToWall(Time time) const { return Plus(time, Ahead()); }
  [[nodiscard]] std::optional<Time> ToWall(std::optional<Time> time) const {
    return time ? ToWall(*time) : time;
  }
  [[nodiscard]] Time FromWall(Time wall) const { return Plus(wall, -Ahead()); }

  [[nodiscard]] const std::vector<Offset>& offsets() const { return offsets_; }

 private:
  void Believe(Time wall);

  std::vector<Offset> offsets_;
  Time started_;
  Time now_;
  std::optional<Time> doubted_since_;
};

}  // namespace heartwatch
