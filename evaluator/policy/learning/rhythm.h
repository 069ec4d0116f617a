#pragma once

#include <absl/functional/function_ref.h>

#include "evaluator/base/names.h"
#include "evaluator/policy/learning/run_times.h"

// What a job's own history says of when it runs. It pages earlier than the rule for a new job only
// where a run has always come, and later only where a silence has been normal.
//
// `Learn` takes in each run, and `Expect` forecasts the next. Both are pure, and know of no agent.

namespace heartwatch::learning {

// The rule for a job whose history says nothing yet.
inline constexpr Duration kNewJobsInterval = kDay;
inline constexpr Duration kNewJobsGrace = 1h;

// How regular the runs are. A run may fit several of these.
struct Regularity {
  bool on_clock = false;  // They come at the same times of the day or the week.
  bool monthly = false;
  bool steady = false;  // The gaps between them are alike.
  Duration jitter{};    // The most by which runs that fit have differed.

  int64_t gaps = 0;  // How many normal ones are known.
  Duration usual_gap{};
  Duration longest_gap{};

  // Steady, and with no breaks.
  [[nodiscard]] bool IsEven() const { return steady && 4 * longest_gap <= 5 * usual_gap + 1h; }
  bool operator==(const Regularity&) const = default;
};

// The pause between the end of a run and the start of the next.
struct Rest {
  Time since;
  Duration length{};
  Duration error{};          // By which they usually differ.
  int64_t streak = 0;        // How well the last ones have agreed with `length`.
  bool follows_end = false;  // Or else `since` is the start of a run whose end is unknown.
};

// Missed runs that hang together, as they do when the schedule has been changed.
struct Misses {
  Time since;
  Time until;
  int64_t count = 0;
  int64_t kept = 0;       // Runs that have come in time since the last of them.
  int64_t most_kept = 0;  // The same, between two of them.

  // One is an outage. Two are followed as a new schedule, until the old one is kept again.
  [[nodiscard]] bool SuggestChange() const { return count >= 2; }
  bool operator==(const Misses&) const = default;
};

// The last run that met its slot, but well off its time.
struct Stray {
  Time at;
  Duration by{};

  bool operator==(const Stray&) const = default;
};

struct Rhythm {
  RunTimes times;
  Time since;  // Earlier runs followed another schedule.
  Regularity regularity;

  Duration last_gap{};
  Rest rest;
  Misses misses;
  Stray stray;

  // Of the busy segments' samples: how much each pace has differed from the last, in thousandths.
  int64_t samples = 0;
  Duration last_pace{};
  int64_t wobble = 0;

  Time early_since;  // Of the runs in a row that came far sooner than expected.
  int64_t early_runs = 0;

  Time clock_known_at;       // It is known whether the job followed the clock changes up to here.
  uint64_t other_zones = 0;  // The bits of those whose changes it has ignored.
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
  Duration early{};      // One that is this much before it still meets it.
  Duration pace{};       // Of the busy time that `due` begins or lies in, if it does.

  // The deadline, had there been no clock change to allow for.
  Time plain_deadline = kNever;

  [[nodiscard]] Time deadline() const { return due + grace; }
  [[nodiscard]] bool IsRegular() const { return basis >= Basis::kClock; }
};

struct Arrival {
  Time began;
  std::optional<Time> ended;  // Only if its start was heard as well.
};

// Whether a run could have gone unheard, or was not expected, at any time between the two.
using WasExcused = absl::FunctionRef<bool(Time from, Time until)>;

void Learn(Rhythm& rhythm, const Arrival& run, WasExcused was_excused, const Locale& locale);

// The run after the last one.
Forecast Expect(const Rhythm& rhythm, const Locale& locale);

// The run after one that began at `began`, or would have.
Forecast ExpectAfterRun(const Rhythm& rhythm, Time began, const Locale& locale);

// The first run from `time` on, of a job that was not expected until then.
Forecast ExpectFrom(const Rhythm& rhythm, Time time, const Locale& locale);

}  // namespace heartwatch::learning
