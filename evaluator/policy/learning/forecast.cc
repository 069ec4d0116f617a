// Chooses what a job's next run is expected by, and how late it may be.

#include "evaluator/policy/learning/past.h"
#include "evaluator/schedule/clock_changes.h"

namespace heartwatch::learning {
namespace {

constexpr Duration kLeastGrace = 10min;
constexpr Duration kMostGrace = 90min;
constexpr Duration kMonthlyGrace = 12h;

// While a job is younger than this, any silence of up to a day may turn out to be its night.
constexpr Duration kTimeToSeeNights = 2 * kDay;

constexpr int64_t kSteadyRests = 3;
constexpr int64_t kGapsToBeIrregular = 8;
constexpr int kIrregularFactor = 3;

// The grace ends before the next run, if that leaves time enough, so that one missed run pages.
Forecast Regular(Basis basis, Time due, Duration spacing, Duration jitter) {
  const Duration margin = 2 * jitter;
  const Duration usual = std::clamp(3 * spacing / 4, kLeastGrace, kMostGrace);
  return {basis, due, std::max(usual, margin + 5min), margin,
          std::max(margin, std::min<Duration>(spacing / 4, 30min))};
}

class Forecaster {
 public:
  Forecaster(const Past& past, Origin from, const Locale& locale)
      : past_(past),
        rhythm_(past.rhythm),
        found_(past.regularity),
        from_(from),
        locale_(locale),
        silent_since_(std::max(from.at, rhythm_.rest.since)) {}

  [[nodiscard]] Forecast Choose() const {
    std::optional<Forecast> forecast;
    // Runs of constant length fit both a clock schedule and a fixed pause. Prefer the clock, which
    // a run by hand does not reset, unless the pause fits far better.
    if (!found_.on_clock || 10 * rhythm_.rest.error + 1min < found_.jitter) forecast = ByRest();
    if (!forecast && found_.on_clock) forecast = ThroughClockChanges();
    if (!forecast && found_.monthly) forecast = ByMonth();
    if (!forecast) forecast = ByPeriod();
    return forecast ? *forecast : ByLongestSilence();
  }

 private:
  [[nodiscard]] Forecast AsNew() const { return {Basis::kNew, silent_since_ + kNewJobsInterval}; }

  // The forecast in a part of the week not yet seen: a day, or the job's usual gap if that is
  // longer.
  [[nodiscard]] Forecast WhereUnseen() const {
    const bool changed = past_.since > past_.times().End(0) && found_.longest_gap > kLongestNight;
    const Duration gap = changed ? 3 * found_.longest_gap / 2 : found_.usual_gap;
    if (gap < kDay - 1h) return AsNew();
    return Regular(Basis::kNew, from_.at + std::max(gap, kDay), gap, found_.jitter);
  }

  [[nodiscard]] std::optional<Forecast> ByClock(Origin from, Duration shift = {}) const {
    const Duration patience = WhereUnseen().deadline() - from_.at;
    const std::optional<ClockSlot> slot = NextSlot(past_, from, patience);
    if (!slot) return std::nullopt;
    const Duration wobble = slot->busy ? 2 * slot->spacing * rhythm_.wobble / 1000 : 0s;
    Forecast forecast =
        Regular(Basis::kClock, slot->at, slot->spacing, std::max(found_.jitter, wobble));
    if (!slot->busy) {
      std::tie(forecast.tolerance, forecast.early) = std::pair(slot->tolerance, slot->early);
      return forecast;
    }
    forecast.pace = slot->spacing;
    if (rhythm_.rest.streak > 0 && rhythm_.rest.length <= slot->spacing)
      forecast.due = std::max(forecast.due, silent_since_ + shift + rhythm_.rest.length);
    return forecast;
  }

  // The forecast if the job's clock changes by `shift` at `at`, which may be past or future.
  [[nodiscard]] Forecast AfterChange(const Forecast& plain, Time at, Duration shift) const {
    Origin local{from_.at + shift, from_.is_run};
    if (at > from_.at && shift < 0s) {
      Forecast later = plain;
      later.due -= shift;
      return later;
    }
    if (at > from_.at) local = {at + shift - 1s, false};  // The hour between is skipped.
    Forecast forecast = ByClock(local, shift).value_or(WhereUnseen());
    // The runs that show when a silence ends may be by the new clock already.
    const bool busy = forecast.due - local.at <= 2 * forecast.pace;
    if (forecast.basis == Basis::kClock && (shift < 0s || busy)) forecast.due -= shift;
    return forecast;
  }

  // The job's zone is unknown until it has followed or ignored a clock change. Until then, a run is
  // due only once it is due in every possible zone.
  [[nodiscard]] std::optional<Forecast> ThroughClockChanges() const {
    const std::optional<Forecast> plain = ByClock(from_);
    // Heavy jitter can hide a slot. The sign is a forecast silence longer than any so far.
    if (!plain || (found_.IsEven() &&
                   plain->due > from_.at + found_.longest_gap + plain->early + plain->grace))
      return std::nullopt;
    const Time known = std::max(rhythm_.clock_known_at, from_.at - 2 * kWeek);
    Forecast latest = *plain;
    Time last_possible = plain->due + plain->margin;
    absl::InlinedVector<Duration, 4> past_shifts;
    for (auto [at, shift, zone] :
         PossibleClockChanges(locale_.zone, known + locale_.ahead,
                              plain->due + plain->margin + locale_.ahead + 1min)) {
      at -= locale_.ahead;
      if ((zone & rhythm_.other_zones) != 0 || (at <= from_.at && Contains(past_shifts, shift)))
        continue;
      if (at <= from_.at) past_shifts.push_back(shift);
      const Forecast other = AfterChange(*plain, at, shift);
      last_possible = std::max(last_possible, other.due + other.margin);
      // A grace that is longer than the shift covers it.
      const Duration least = other.margin + kLeastGrace;
      const bool same_run = other.due - plain->due <= std::chrono::abs(shift) + plain->tolerance;
      const Time deadline = same_run ? other.due + std::min(other.grace, least) : other.deadline();
      if (deadline <= latest.deadline()) continue;
      latest = other;
      latest.grace = deadline - other.due;
    }
    latest.margin = last_possible - latest.due;
    latest.plain_deadline = plain->deadline();
    return latest;
  }

  [[nodiscard]] std::optional<Forecast> ByMonth() const {
    const std::optional<Time> slot =
        NextInMonth(past_, from_.at + (from_.is_run ? kMonthlyGrace : 0s), locale_);
    if (!slot) return std::nullopt;
    return Forecast{Basis::kMonth, *slot, kMonthlyGrace, 2 * found_.jitter, kMonthlyGrace};
  }

  [[nodiscard]] std::optional<Forecast> IfNoNightMayCome(const Forecast& forecast) const {
    const bool young = forecast.due - past_.Began() < kTimeToSeeNights - forecast.tolerance;
    return young && forecast.deadline() < AsNew().deadline() ? AsNew() : forecast;
  }

  [[nodiscard]] std::optional<Forecast> ByRest() const {
    const RestBetweenRuns& rest = rhythm_.rest;
    const bool takes_breaks = found_.longest_gap > 3 * found_.usual_gap + rest.length;
    if (rest.streak < kSteadyRests || !rest.follows_end || takes_breaks || found_.monthly)
      return std::nullopt;
    return IfNoNightMayCome(Regular(Basis::kRest, silent_since_ + rest.length, rest.length, 0s));
  }

  // A period over three weeks gets three more days, since months and quarters differ in length.
  [[nodiscard]] std::optional<Forecast> ByPeriod() const {
    if (!found_.steady) return std::nullopt;
    const Duration period = found_.longest_gap + (found_.longest_gap > 3 * kWeek ? 3 * kDay : 0s);
    const Forecast forecast = Regular(Basis::kPeriod, from_.at + period, period, found_.jitter);
    const bool several_a_day = found_.IsEven() && period < kDay - 1h;
    if (found_.on_clock && !past_.SpansWeek() && !several_a_day) return WhereUnseen();
    return IfNoNightMayCome(forecast);
  }

  // The longest normal silence. One outage is ignored, but the second longest counts as normal.
  [[nodiscard]] Duration LongestSilence() const {
    std::array<Duration, 2> missed{};
    Duration longest = found_.longest_gap;
    for (size_t index = 0; index < past_.times().size(); ++index) {
      const Duration gap = past_.times().Spacing(index);
      if (past_.IsQuiet(index)) longest = std::max(longest, gap);
      if (past_.KindOf(index) == Segment::Kind::kMissed)
        missed = {std::max(missed[0], gap), std::clamp(gap, missed[1], missed[0])};
    }
    return std::max(longest, missed[1]);
  }

  [[nodiscard]] Forecast ByLongestSilence() const {
    if (found_.on_clock && !past_.SpansWeek()) return WhereUnseen();
    const Duration longest = LongestSilence();
    const bool irregular = found_.gaps >= kGapsToBeIrregular && !found_.on_clock;
    if (!irregular && longest <= kLongestNight) return WhereUnseen();
    const Duration limit = std::max(kIrregularFactor * longest, kNewJobsInterval);
    return {Basis::kIrregular, silent_since_ + limit};
  }

  const Past& past_;
  const Rhythm& rhythm_;
  const Regularity& found_;
  Origin from_;
  const Locale& locale_;
  Time silent_since_;
};

}  // namespace

Forecast ForecastOf(const Past& past, Origin from, const Locale& locale) {
  Forecast forecast = Forecaster(past, from, locale).Choose();
  if (forecast.basis != Basis::kNew) return forecast;

  // A new schedule is taken to keep the days off of the old one.
  const size_t index = past.times().IndexAt(forecast.due - kWeek);
  if (index < past.times().size() && past.IsOfOldSchedule(index) && past.IsDayOff(index))
    forecast.due = past.times().End(index) + kWeek + kNewJobsInterval;
  return forecast;
}

Forecast Expect(const Rhythm& rhythm, const Locale& locale) {
  return ExpectAfterRun(rhythm, rhythm.times.Last(), locale);
}

Forecast ExpectAfterRun(const Rhythm& rhythm, Time began, const Locale& locale) {
  return ForecastOf(Past::Present(rhythm), {began, true}, locale);
}

Forecast ExpectFrom(const Rhythm& rhythm, Time time, const Locale& locale) {
  return ForecastOf(Past::Present(rhythm), {time, false}, locale);
}

}  // namespace heartwatch::learning
