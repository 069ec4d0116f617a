#pragma once

#include <absl/container/inlined_vector.h>

#include "evaluator/policy/learning/rhythm.h"

namespace heartwatch::learning {

// A silence longer than this includes a day off.
inline constexpr Duration kLongestNight = 26h;

// A job's history, read as that of one schedule: the one that it has followed since `since`.
struct Past {
  // The schedule that the job is taken to follow now.
  static Past Present(const Rhythm& rhythm) {
    const bool changed = rhythm.misses.SuggestChange();
    return {rhythm, changed ? rhythm.misses.since : rhythm.since, changed, rhythm.regularity};
  }

  [[nodiscard]] const RunTimes& times() const { return rhythm.times; }
  [[nodiscard]] Time Began() const { return std::max(since, times().End(0)); }
  [[nodiscard]] bool SpansWeek() const { return times().Last() - Began() >= kWeek - 2h; }
  [[nodiscard]] bool IsOfOldSchedule(size_t index) const { return times().End(index) <= since; }

  [[nodiscard]] Segment::Kind KindOf(size_t index) const {
    using enum Segment::Kind;
    if (index >= times().size() || IsOfOldSchedule(index)) return kUnheard;
    const Segment::Kind kind = times().KindOf(index);
    return kind == kMissed && misses_are_normal ? kQuiet : kind;
  }
  [[nodiscard]] bool IsBusy(size_t index) const { return KindOf(index) == Segment::Kind::kBusy; }
  [[nodiscard]] bool IsQuiet(size_t index) const { return KindOf(index) == Segment::Kind::kQuiet; }

  // Whether the segment is a normal silence longer than a night, under this or an older schedule.
  [[nodiscard]] bool IsDayOff(size_t index) const {
    const Duration night =
        times().IsBusy(index - 1) && times().IsBusy(index + 1) ? kDay - 1h : kLongestNight;
    return times().KindOf(index) == Segment::Kind::kQuiet && times().Length(index) > night;
  }

  const Rhythm& rhythm;
  Time since;
  bool misses_are_normal = false;
  Regularity regularity;
};

// regularity.cc
Regularity RegularityOf(const Past& past, const Locale& locale);

// The first or last run of a stretch of busy time. A single run is both.
enum class Edge : uint8_t { kFirst, kLast };

// How much later `run` is than the nearest `edge` a day or a week before, if any is known.
std::optional<Duration> OffClock(const Past& past, Time run, Edge edge = Edge::kFirst);

// clock_change.cc. The first run after a silence shows whether the job's clock has changed
// meanwhile. If so, its earlier runs are moved to where they would come now.
void FollowClockChange(Rhythm& rhythm, Time run, const Locale& locale);

// months.cc. How far each of the last runs was from the same day of an earlier month.
std::vector<Duration> OffMonth(const Past& past, const Locale& locale);

// The first time after `time` at which a run has come in each of the last months.
std::optional<Time> NextInMonth(const Past& past, Time time, const Locale& locale);

// The last three fields of a cron expression for the day of that run, if cron can say it.
std::optional<std::string> DayFieldsOf(const Past& past, Time run, const Locale& locale);

// slots.cc. A time of the day or the week at which a run has always come.
struct ClockSlot {
  Time at;
  Duration tolerance{};
  // The gap to its neighbours, or the pace of the busy time that it begins or is in.
  Duration spacing{};
  bool busy = false;
  Time busy_until{};  // The same pace holds at least until then.
  Duration early{};   // A run that comes this long before it meets it.
};

// Where the search starts. A run meets the slot that it is near, so that one is passed over.
struct Origin {
  Time at;
  bool is_run = true;
};

// Gives up in a part of the week that has never been seen, if that is longer than `patience`.
std::optional<ClockSlot> NextSlot(const Past& past, Origin from, Duration patience);

// forecast.cc
Forecast ForecastOf(const Past& past, Origin from, const Locale& locale);

}  // namespace heartwatch::learning
