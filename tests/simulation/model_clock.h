#pragma once

#include <algorithm>
#include <vector>

#include "evaluator/base/time.h"

namespace heartwatch::simulation {

// The model's time. It never goes back, so that no step of the wall clock changes an age, and it
// remembers every gap.
class ModelClock {
 public:
  explicit ModelClock(Time wall) : now_(wall) {}

  void Read(Time wall) {
    const Duration moved = wall + ahead_ - now_;
    if (moved > 2500ms) gaps_.push_back({now_, now_ + moved});
    if (moved <= -1s) ahead_ -= moved;
    now_ = std::max(now_, wall + ahead_);
  }

  // However quick, a restart is a gap.
  void Restart(Time wall) {
    ahead_ = std::max(ahead_, now_ - wall);
    const Time began = std::min(now_, wall + ahead_ - 1ms);
    now_ = wall + ahead_;
    gaps_.push_back({gaps_.empty() ? began : std::max(began, gaps_.back().ended), now_});
  }

  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] Time ToWall(Time time) const { return time - ahead_; }
  [[nodiscard]] Time FromWall(Time wall) const { return wall + ahead_; }

  [[nodiscard]] Duration ListenedSince(Time time) const {
    Duration listened = now_ - time;
    for (const Absence& gap : gaps_) {
      if (gap.ended > time) listened -= gap.ended - std::max(gap.began, time);
    }
    return listened;
  }

  // The end of the first gap that follows `time`, or kNever.
  [[nodiscard]] Time GapAfter(Time time) const {
    const auto gap = std::ranges::upper_bound(gaps_, time, {}, &Absence::ended);
    return gap == gaps_.end() ? kNever : gap->ended;
  }

 private:
  struct Absence {
    Time began;
    Time ended;
  };

  Time now_;
  Duration ahead_{};  // Of the wall clock.
  std::vector<Absence> gaps_;
};

}  // namespace heartwatch::simulation
