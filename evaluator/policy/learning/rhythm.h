#pragma once

#include <absl/functional/function_ref.h>

#include "evaluator/base/names.h"
#include "evaluator/policy/learning/run_times.h"

// What a job's own history says of when it runs. Compared with the rule for a new job, it pages
// earlier only where a run has always come, and later only where a silence has been normal.
//
// `Learn` takes in each run, and `Expect` forecasts the next. Both are pure, and know of no agent.

namespace heartwatch::learning {

// The rule for a job whose history says nothing yet.
inline constexpr Duration kNewJobsInterval = kDay;
inline constexpr Duration kNewJobsGrace = 1h;

// How regular the runs are. Several of the flags may be true at once.
struct Regularity {
  bool on_clock = false;  // They come at the same times of the day or the week.
  bool monthly = false;
  bool steady = false;  // The gaps between them are alike.
  Duration jitter{};    // The most by which runs that fit have differed.

  int64_t gaps = 0;  // How many normal gaps are known.
  Duration usual_gap{};
  Duration longest_gap{};

  // Steady, and with no breaks.
  [[nodiscard]] bool IsEven() const { return steady && 4 * longest_gap <= 5 * usual_gap + 1h; }
  bool operator==(const Regularity&) const = default;
};

// The pause between the end of a run and the start of the next.
struct RestBetweenRuns {
  Time since;
  Duration length{};
  Duration error{};          // How much pauses usually differ from `length`.
  int64_t streak = 0;        // Grows with each pause that agrees with `length`.
  bool follows_end = false;  // If false, `since` is the start of a run whose end is unknown.
};

// A series of related missed runs, such as a change of schedule causes.
struct Misses {
  Time since;
  Time until;
  int64_t count = 0;
  int64_t kept = 0;       // Runs that have come in time since the last miss.
  int64_t most_kept = 0;  // The most that came in time between two misses.

  // One miss is an outage. Two are followed as a new schedule, until the old one is kept again.
  [[nodiscard]] bool SuggestChange() const { return count >= 2; }
  bool operator==(const Misses&) const = default;
};

// The last run that met its slot, but well off its time.
struct OffTimeRun {
  Time at;
  Duration by{};

  bool operator==(const OffTimeRun&) const = default;
};

struct Rhythm {
  RunTimes times;
  Time since;  // Earlier runs followed another schedule.
  Regularity regularity;

  Duration last_gap{};
  RestBetweenRuns rest;
  Misses misses;
  OffTimeRun stray;

  // `wobble` is the mean change of pace from one sample of busy time to the next, in thousandths.
  int64_t samples = 0;
  Duration last_pace{};
  int64_t wobble = 0;

  Time early_since;  // The start of a streak of `early_runs` that came far sooner than expected.
  int64_t early_runs = 0;

  Time clock_known_at;       // Up to here, it is known whether the job followed the clock changes.
  uint64_t other_zones = 0;  // A bit for each zone whose clock changes the job has ignored.
};

// Relates the timeline, which all of a rhythm's times are on, to the job's calendar.
struct Locale {
  absl::TimeZone zone;
  Duration ahead{};  // How far the wall clock is ahead of the timeline.
};

enum class Basis : uint8_t { kNew, kIrregular, kClock, kMonth, kPeriod, kRest };

struct Forecast {
  Basis basis = Basis::kNew;
  Time due;
  Duration grace = kNewJobsGrace;
  Duration margin{};     // The part of `grace` that jitter and clock changes need.
  Duration tolerance{};  // A run that is within this of `due` is on time.
  Duration early{};      // A run this much before `due` still meets it.
  Duration pace{};       // The pace of the busy time that `due` begins or is in, if any.

  // The deadline, had there been no clock change to allow for.
  Time plain_deadline = kNever;

  [[nodiscard]] Time deadline() const { return due + grace; }
  [[nodiscard]] bool IsRegular() const { return basis >= Basis::kClock; }
};

struct Arrival {
  Time began;
  std::optional<Time> ended;  // Only if its start was heard as well.
};

// Whether a run could have gone unheard, or was not expected, at any time from `from` to `until`.
using WasExcused = absl::FunctionRef<bool(Time from, Time until)>;

void Learn(Rhythm& rhythm, const Arrival& run, WasExcused was_excused, const Locale& locale);

// The run after the last one.
Forecast Expect(const Rhythm& rhythm, const Locale& locale);

// The run after one that began at `began`, or would have.
Forecast ExpectAfterRun(const Rhythm& rhythm, Time began, const Locale& locale);

// The first run from `time` on, of a job that was not expected until then.
Forecast ExpectFrom(const Rhythm& rhythm, Time time, const Locale& locale);

}  // namespace heartwatch::learning
