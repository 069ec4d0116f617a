#include "evaluator/schedule/stretch.h"

namespace heartwatch {
namespace {

// Summer time can swallow every run of an expression such as `* 2 8-14 3 */7`. Each lost run takes
// two stretches, and a date is on the same weekday again within 12 years.
constexpr int kMostStretches = 32;

// No clock goes back by more than this.
constexpr Duration kLongestRepeat = 24h;

// Where a search resumes when its next `run` lies beyond the stretch.
Time NextStart(const Stretch& stretch, Time run) {
  return std::max(stretch.end(), run - 2 * kLongestRepeat);
}

}  // namespace

Stretch::Stretch(Time start, absl::TimeZone zone) {
  const absl::Time second = ToAbsl(std::chrono::floor<std::chrono::seconds>(start));
  offset_ = zone.At(second).offset * 1s;
  if (absl::TimeZone::CivilTransition change; zone.NextTransition(second, &change)) {
    end_ = FromLocal(LocalTime((change.from - absl::CivilSecond()) * 1s));
  }
}

Time NextOnce(const TimeFields& calendar, Time after, absl::TimeZone zone, bool catches_up) {
  LocalTime unreached = LocalTime::min();  // The clock has yet to show this, or anything later.
  Time start = after - kLongestRepeat;
  for (int tried = 0; tried < kMostStretches; ++tried) {
    const Stretch stretch(start, zone);
    Time run = start;
    if (stretch.end() > after) {
      const LocalTime shown = stretch.ToLocal(std::max(start, after + 1ms));
      const LocalTime from = catches_up && start > after ? unreached : std::max(unreached, shown);
      run = std::max(start, stretch.FromLocal(calendar.FirstFrom(from)));
      if (run < stretch.end() || run == kNever) return run;
    }
    unreached = stretch.ToLocal(stretch.end());
    start = NextStart(stretch, run);
  }
  return kNever;
}

Time NextShown(const TimeFields& calendar, Time after, absl::TimeZone zone) {
  Time start = after + 1ms;
  for (int tried = 0; tried < kMostStretches; ++tried) {
    const Stretch stretch(start, zone);
    const Time run = stretch.FromLocal(calendar.FirstFrom(stretch.ToLocal(start)));
    if (run < stretch.end()) return run;
    // The next stretch may show again a time from before `start`.
    const bool repeats = stretch.end() - kLongestRepeat < start;
    if (run == kNever && !repeats) break;
    start = repeats ? stretch.end() : NextStart(stretch, run);
  }
  return kNever;
}

}  // namespace heartwatch
