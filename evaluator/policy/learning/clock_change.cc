// Finds out whether a job's clock has changed, without knowing its zone.

#include "evaluator/policy/learning/past.h"
#include "evaluator/schedule/clock_changes.h"

namespace heartwatch::learning {
namespace {

// Moves the earlier runs by the clock change. The last run stays if it was by the new clock
// already.
void MoveToNewClock(Rhythm& rhythm, Duration shift) {
  const Time last = rhythm.times.Last();
  const auto off = [&](Time time) {
    return std::chrono::abs(OffClock(Past::Present(rhythm), time, Edge::kLast).value_or(kDay));
  };
  const bool ended_by_it = off(last + shift) < off(last);
  rhythm.times.Move(-shift, [&](Time run) { return run < last || !ended_by_it; });
  rhythm.other_zones = ~uint64_t{0};
}

}  // namespace

void FollowClockChange(Rhythm& rhythm, Time run, const Locale& locale) {
  if (run - rhythm.times.Last() <= RunTimes::kLongestPace) return;
  const Time known = std::max(rhythm.clock_known_at, run - 2 * kWeek);
  const ClockChanges changes =
      PossibleClockChanges(locale.zone, known + locale.ahead, run + locale.ahead);
  if (changes.empty()) return;
  const Past past = Past::Present(rhythm);
  const auto off = [&](Duration shift) {
    return std::chrono::abs(OffClock(past, run + shift).value_or(kDay));
  };
  const Duration jitter = rhythm.regularity.jitter;
  const Duration tolerance = 2 * jitter + 10min;
  Duration followed{};
  for (const ClockChange& change : changes) {
    if (off(0s) > tolerance - jitter && off(change.shift) < off(followed)) followed = change.shift;
  }
  if (off(followed) > tolerance) return;
  rhythm.clock_known_at = run;
  if (followed != 0s) MoveToNewClock(rhythm, followed);
  for (const ClockChange& change : changes) {
    const bool jitter_could_hide_it = 2 * tolerance >= std::chrono::abs(change.shift) + 15min;
    if (change.shift == followed) {
      rhythm.other_zones &= ~change.zone;
    } else if (!jitter_could_hide_it) {
      rhythm.other_zones |= change.zone;
    }
  }
}

}  // namespace heartwatch::learning
