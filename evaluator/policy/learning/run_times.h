#pragma once

#include <absl/functional/function_ref.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "evaluator/base/time.h"

namespace heartwatch::learning {

inline constexpr Duration kDay = 24h;
inline constexpr Duration kWeek = 7 * kDay;

// The time from one of a job's runs to a later one.
struct Segment {
  enum class Kind : uint16_t {
    kUnheard,  // Runs may have gone unheard, or were not expected. Also before the first run.
    kMissed,   // A run that had always come did not.
    kQuiet,    // A normal silence.
    kBusy,     // Runs came all along.
  };

  uint32_t until = 0;  // In Unix seconds.
  uint16_t pace = 0;   // If busy: the longest gap of a usual hour, in seconds.
  Kind kind = Kind::kUnheard;
};

// When a job's runs began over the last weeks, in bounded space. Each segment ends with a run.
//
//   every 5 minutes in office hours:   ?┤ busy ┤──── quiet ────┤ busy ┤── missed ──┤ busy ┤
//   nightly:                           ?┤─── quiet ───┤─── quiet ───┤─── quiet ───┤
struct RunTimes {
  static constexpr size_t kMostSegments = 88;

  // Runs that are no further apart than this are kept by their pace, and not one by one.
  static constexpr Duration kLongestPace = 80min;

  // A busy segment gathers runs for this long before it is compared with the one before it, so that
  // it has seen all the gaps of a crontab's minute field.
  static constexpr Duration kSample = 50min;

  [[nodiscard]] size_t size() const { return segments.size(); }
  [[nodiscard]] Segment::Kind KindOf(size_t index) const { return segments[index].kind; }
  [[nodiscard]] bool IsBusy(size_t index) const {
    return index < size() && KindOf(index) == Segment::Kind::kBusy;
  }
  [[nodiscard]] Time End(size_t index) const { return Time(segments[index].until * 1s); }
  [[nodiscard]] Time Last() const { return End(size() - 1); }
  [[nodiscard]] Duration Length(size_t index) const {
    return index == 0 ? kDay : End(index) - End(index - 1);
  }

  // The longest wait for a run within the segment.
  [[nodiscard]] Duration Spacing(size_t index) const {
    return IsBusy(index) ? segments[index].pace * 1s : Length(index);
  }

  // The index of the segment that holds `time`, or size() if that is after the last run.
  [[nodiscard]] size_t IndexAt(Time time) const;

  // Adds a run that ends a silence.
  void AddSilence(Time at, Segment::Kind kind);

  // Adds a run that came within kLongestPace. Returns the pace of the sample that it completes.
  std::optional<Duration> AddBusy(Time at, Duration gap);

  // Moves the runs that `is_moved` accepts, as after a change of the clocks.
  void Move(Duration by, absl::FunctionRef<bool(Time)> is_moved);

  std::vector<Segment> segments;
};

inline bool IsSamePace(Duration one, Duration other) {
  return 3 * std::max(one, other) <= 4 * std::min(one, other);
}

// A short form for the store: each segment's length and kind, and then its pace if it has one.
std::vector<int64_t> ToNumbers(const RunTimes& times);
RunTimes FromNumbers(const std::vector<int64_t>& numbers);

}  // namespace heartwatch::learning
