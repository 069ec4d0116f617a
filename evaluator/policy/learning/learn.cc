// Classifies the silence before each run, and so decides what is learned from it.

#include "evaluator/policy/learning/past.h"

namespace heartwatch::learning {
namespace {

// After this many related misses, the new schedule replaces the old one for good.
constexpr int64_t kMissesToForgetOld = 6;
constexpr int64_t kKeptToDisproveChange = 3;
constexpr int64_t kEarlyRunsToChange = 12;

// An irregular job needs this many gaps on record before a long one is called an outage.
constexpr int64_t kGapsToKnowIrregular = 20;

constexpr int64_t kSamplesRemembered = 32;
constexpr int64_t kLongestStreak = 8;

class Learner {
 public:
  Learner(Rhythm& rhythm, Time began, const Locale& locale)
      : rhythm_(rhythm), times_(rhythm.times), locale_(locale), at_(began) {}

  void Take(WasExcused was_excused) {
    FollowClockChange(rhythm_, at_, locale_);
    const Time last = times_.Last();
    if (at_ <= last) return;
    const Forecast expected = ExpectedByOldSchedule(last);
    Segment::Kind kind = KindOfSilence(expected, was_excused);
    if (kind == Segment::Kind::kQuiet && !MayBeRetry(expected)) NoteKept(expected);
    if (kind == Segment::Kind::kMissed) NoteMiss(expected);
    if (rhythm_.misses.count == kMissesToForgetOld) {
      ForgetOldSchedule();
      kind = Segment::Kind::kQuiet;
    }
    NoteIfEarly(expected);

    const Duration gap = UsualGap(expected);
    rhythm_.last_gap = at_ - last;
    if (kind != Segment::Kind::kQuiet || gap > RunTimes::kLongestPace) {
      const Time at = kind == Segment::Kind::kQuiet ? UsualTime(expected) : at_;
      if (at > times_.Last()) times_.AddSilence(at, kind);
      outdated_ = true;
    } else if (const std::optional<Duration> pace = times_.AddBusy(at_, gap)) {
      NoteSample(*pace);
    }
    if (!outdated_) return;
    ReviewFirstWeek();
    rhythm_.regularity = WithRegularity(Past::Present(rhythm_)).regularity;
  }

 private:
  [[nodiscard]] Past WithRegularity(Past past) const {
    past.regularity = RegularityOf(past, locale_);
    return past;
  }

  // While a change of schedule is in doubt, runs are still compared with the old schedule.
  [[nodiscard]] Forecast ExpectedByOldSchedule(Time after_run) const {
    if (!rhythm_.misses.SuggestChange()) return ExpectAfterRun(rhythm_, after_run, locale_);
    return ForecastOf(WithRegularity({rhythm_, rhythm_.since, false, {}}), {after_run}, locale_);
  }

  [[nodiscard]] bool MayBeRetry(const Forecast& expected) const {
    const Duration gap = at_ - times_.Last();
    return expected.IsRegular() &&
           2 * gap < std::min<Duration>(expected.due - times_.Last(), 15min);
  }

  [[nodiscard]] Segment::Kind KindOfSilence(const Forecast& expected,
                                            WasExcused was_excused) const {
    const Time last = times_.Last();
    const Duration gap = at_ - last;
    // A first silence may hide a run, but none that came later than a new job's is expected.
    const Duration usual =
        rhythm_.last_gap > 0s ? rhythm_.last_gap : std::min(gap / 2, kNewJobsInterval);
    const Time due = expected.IsRegular() ? expected.due : last + usual;
    const Duration tolerance =
        expected.IsRegular() ? expected.tolerance : std::min<Duration>(usual / 2, 30min);
    const auto missed = [&](Time run) { return at_ > run + tolerance; };
    const auto excused = [&](Time run) { return was_excused(run - tolerance, run + tolerance); };
    // An excuse for one run does not explain the whole of a first weekend. Each day needs its own.
    const auto is_break = [&] {
      const Duration step = expected.pace > 0s ? std::max<Duration>(expected.pace, 3h) : due - last;
      Time next = due + step;
      while (missed(next) && excused(next)) next += std::max(step, kDay);
      return missed(next);
    };
    // Nor does it explain the run after that one.
    const auto missed_another = [&] {
      const Forecast following = ExpectedByOldSchedule(due);
      return following.IsRegular() && at_ > following.deadline() && !excused(following.due);
    };
    if (missed(due) && excused(due) &&
        !(WasRunExpected(expected, gap) ? missed_another() : is_break()))
      return Segment::Kind::kUnheard;
    if (at_ <= std::min(expected.deadline(), expected.plain_deadline)) return Segment::Kind::kQuiet;
    if (at_ <= expected.deadline()) return Segment::Kind::kUnheard;
    return WasRunExpected(expected, gap) ? Segment::Kind::kMissed : Segment::Kind::kQuiet;
  }

  // Whether the history shows that a run should have come. If not, the silence is the first of its
  // kind that could be seen, such as a first weekend.
  [[nodiscard]] bool WasRunExpected(const Forecast& expected, Duration gap) const {
    if (expected.basis == Basis::kNew) return false;
    if (expected.basis == Basis::kIrregular) return rhythm_.regularity.gaps >= kGapsToKnowIrregular;
    const Time began = std::max(rhythm_.since, times_.End(0));
    return gap < kDay - 1h || expected.deadline() >= began + kWeek;
  }

  // A break of the first week was an outage after all, if the job has run right through it since.
  void ReviewFirstWeek() {
    const Past past = Past::Present(rhythm_);
    const Time began = past.Began();
    if (at_ < began + kWeek || at_ > began + 3 * kWeek) return;
    for (size_t index = times_.IndexAt(began) + 1;
         index < times_.size() && times_.End(index - 1) < began + kWeek; ++index) {
      const size_t last = times_.IndexAt(times_.End(index) + kWeek - 1h);
      if (!past.IsDayOff(index) || last == times_.size()) continue;
      Duration longest{};
      for (size_t later = times_.IndexAt(times_.End(index - 1) + kWeek + 1h); later <= last;
           ++later)
        longest = std::max(longest, times_.Spacing(later));
      if (longest <= kLongestNight && 3 * longest <= 2 * times_.Length(index))
        times_.segments[index].kind = Segment::Kind::kMissed;
    }
  }

  // Whether this miss follows the last at once, or ends at the same time of the next day or week.
  [[nodiscard]] bool ContinuesMisses(const Forecast& expected) const {
    const Misses& misses = rhythm_.misses;
    if (misses.count == 0) return false;
    if (misses.kept == 0 || misses.SuggestChange()) return true;
    const Duration apart = at_ - misses.until;
    const Duration days = std::chrono::round<std::chrono::days>(apart);
    const Duration off = std::chrono::abs(apart - days);
    const Duration tolerance = expected.margin + kNewJobsGrace + 5min;
    const bool same_time = off <= expected.margin + 5min ||
                           (off <= tolerance && rhythm_.clock_known_at < misses.until);
    return same_time && days > 0s &&
           (days == kWeek || times_.Last() < misses.until + kDay - off - 1min);
  }

  void NoteMiss(const Forecast& expected) {
    Misses& misses = rhythm_.misses;
    if (!ContinuesMisses(expected)) misses = {times_.Last(), at_};
    misses = {misses.since, at_, misses.count + 1, 0, std::max(misses.most_kept, misses.kept)};
    if (misses.SuggestChange()) rhythm_.rest.streak = 0;
  }

  void ForgetOldSchedule() {
    const Time since = rhythm_.misses.since;
    for (size_t index = times_.IndexAt(since + 1s); index < times_.size(); ++index) {
      Segment::Kind& kind = times_.segments[index].kind;
      if (kind == Segment::Kind::kMissed) kind = Segment::Kind::kQuiet;
    }
    BeginSchedule(since);
  }

  // A week without a miss shows the whole of a schedule that is weekly or more frequent, however
  // few runs that takes.
  [[nodiscard]] bool IsOldScheduleBack(const Forecast& expected) const {
    const Misses& misses = rhythm_.misses;
    const bool weekly = expected.IsRegular() && expected.due - times_.Last() <= kWeek + 2h;
    return misses.kept >= misses.most_kept + misses.most_kept / 4 + kKeptToDisproveChange ||
           (weekly && at_ - misses.until >= kWeek - 2h);
  }

  void NoteKept(const Forecast& expected) {
    Misses& misses = rhythm_.misses;
    if (misses.count == 0) return;
    ++misses.kept;
    if (misses.SuggestChange() ? !IsOldScheduleBack(expected) : at_ - misses.until < kWeek + kDay)
      return;
    misses = {};
    outdated_ = true;
  }

  void BeginSchedule(Time since) {
    rhythm_.since = since;
    rhythm_.misses = {};
    rhythm_.early_runs = 0;
    outdated_ = true;
  }

  // Starts a new schedule after many early runs. A job that has sped up would otherwise be watched
  // at its old pace for two weeks.
  void NoteIfEarly(const Forecast& expected) {
    const Duration gap = at_ - times_.Last();
    const bool unusual = rhythm_.early_runs > 0 || 2 * gap < rhythm_.regularity.usual_gap;
    if (!expected.IsRegular() || !unusual || 2 * gap >= expected.due - times_.Last()) {
      rhythm_.early_runs = 0;
      return;
    }
    if (rhythm_.early_runs++ == 0) rhythm_.early_since = at_;
    if (rhythm_.early_runs >= kEarlyRunsToChange && at_ - rhythm_.early_since >= 2 * kDay)
      BeginSchedule(rhythm_.early_since);
  }

  // One lost report does not slow the pace. Two long gaps in a row do.
  [[nodiscard]] Duration UsualGap(const Forecast& expected) const {
    const Duration gap = at_ - times_.Last();
    const Duration longest = 3 * expected.pace / 2;
    const bool within = expected.due - times_.Last() <= longest && at_ <= expected.deadline();
    return within && gap > longest && rhythm_.last_gap <= longest ? expected.pace : gap;
  }

  // The time at which to record the run. One that meets its slot well off time is recorded at the
  // slot. If that happens again, the slot has moved, and the earlier runs are moved with it.
  Time UsualTime(const Forecast& expected) {
    const Duration by = at_ - expected.due;
    const bool meets = by >= -expected.early && at_ <= expected.deadline();
    if (expected.basis != Basis::kClock || expected.pace > 0s || !meets ||
        expected.deadline() > expected.plain_deadline || rhythm_.misses.SuggestChange() ||
        std::chrono::abs(by) <= expected.tolerance) {
      return at_;
    }
    const OffTimeRun before = std::exchange(rhythm_.stray, {at_, by});
    if (at_ - before.at > kWeek + kDay || std::chrono::abs(by - before.by) > expected.margin + 5min)
      return expected.due;
    times_.Move(by, [&](Time run) {
      const Duration before = expected.due - run;
      return std::chrono::abs(before - std::chrono::round<std::chrono::days>(before)) <=
             expected.tolerance;
    });
    return at_;
  }

  void NoteSample(Duration pace) {
    const Duration before = std::exchange(rhythm_.last_pace, pace);
    outdated_ = true;
    if (before == 0s) return;
    const int64_t differs = 1000 * std::chrono::abs(pace - before) / std::max(pace, before);
    rhythm_.samples = std::min(rhythm_.samples + 1, kSamplesRemembered);
    rhythm_.wobble += (differs - rhythm_.wobble) / rhythm_.samples;
  }

  Rhythm& rhythm_;
  RunTimes& times_;
  const Locale& locale_;
  Time at_;
  bool outdated_ = false;  // `rhythm_.regularity` must be worked out again.
};

void NoteRest(RestBetweenRuns& rest, const Arrival& run) {
  const Duration length = run.began - rest.since;
  const Duration off = std::chrono::abs(length - rest.length);
  const Duration tolerance = std::min<Duration>(rest.length / 10, 30min) + 1min;
  if (length < 0s) {
    rest.streak = 0;
  } else if (rest.follows_end && run.ended && off <= tolerance) {
    rest = {rest.since, (rest.length + length) / 2, (3 * rest.error + off) / 4,
            std::min(rest.streak + 1, kLongestStreak)};
  } else {
    rest.streak = std::max<int64_t>(rest.streak - 2, 0);
    if (rest.streak == 0 && rest.follows_end) rest.length = length;
  }
  rest.since = std::max(rest.since, run.ended.value_or(run.began));
  rest.follows_end = run.ended.has_value();
}

}  // namespace

void Learn(Rhythm& rhythm, const Arrival& run, WasExcused was_excused, const Locale& locale) {
  const Time began = std::chrono::floor<std::chrono::seconds>(run.began);
  if (!run.ended && run.began < rhythm.rest.since) return;
  if (rhythm.times.segments.empty()) {
    rhythm.times.AddSilence(began, Segment::Kind::kUnheard);
    rhythm.clock_known_at = began;
  } else {
    Learner(rhythm, began, locale).Take(was_excused);
  }
  NoteRest(rhythm.rest, run);
}

}  // namespace heartwatch::learning
