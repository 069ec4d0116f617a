#include "evaluator/policy/learned.h"

#include "evaluator/policy/outages.h"
#include "evaluator/policy/time_off.h"

namespace heartwatch {
namespace {

constexpr int kMostLearnedRunsSkipped = 50;

bool Touches(const Span& span, Time from, Time until) {
  return span.ended >= from && span.began() <= until;
}

// Whether a cause's outage touched the period. heartwatch's own cut-off is left out: a fleet of
// jobs that all take the weekend off looks like one.
bool WasHidden(std::span<const Agent* const> causes, Time from, Time until, const Gaps& gaps,
               Time now) {
  return std::ranges::any_of(causes, [&](const Agent* cause) {
    if (cause->id == kSelfId) return false;
    const Outage outage = OutageOf(*cause, gaps, now).value_or(*cause->outage);
    return Touches(outage.span, from, until) || Touches(cause->outage->span, from, until);
  });
}

// Moves a forecast past the agent's time off. A job that last ran inside a maintenance window skips
// only one window, or it might never be expected again.
learning::Forecast PastTimeOff(learning::Forecast next, const Agent& agent, const Clock& clock) {
  if (!HasTimeOff(agent)) return next;
  const Settings& settings = *agent.settings;
  const learning::Rhythm& rhythm = *agent.work->rhythm;
  const Time last = clock.ToWall(rhythm.times.Last());
  const bool runs_inside = WindowAfter(settings, last).Has(last);
  for (int skipped = 0; skipped < kMostLearnedRunsSkipped && next.due != kNever; ++skipped) {
    const Time due = clock.ToWall(next.due);
    const Span off = skipped > 0 && runs_inside ? Earlier(DayOffAfter(settings, due),
                                                          PlannedAfter(agent, due, clock.Ahead()))
                                                : TimeOffAfter(agent, due, clock.Ahead());
    if (!off.Has(due)) break;
    next = ExpectFrom(rhythm, clock.FromWall(off.ended), LocaleOf(settings, clock));
  }
  return next;
}

}  // namespace

void NoteArrival(Agent& agent, const learning::Arrival& run, std::span<const Agent* const> causes,
                 const Clock& clock, const Gaps& gaps) {
  // A run on a day off teaches nothing, and the next is expected as after a pause.
  if (const Time wall = clock.ToWall(run.began); DayOffAfter(*agent.settings, wall).Has(wall)) {
    if (agent.settings->Learns()) agent.interruptions.Edit().resumed_at = run.began;
    return;
  }
  const auto was_excused = [&](Time from, Time until) {
    return std::max(agent.interruptions->resumed_at,
                    agent.interruptions->snoozed_until.value_or(kAtOnce)) >= from ||
           agent.IsPaused() || gaps.AwayBetween(from, until) > 0s ||
           WasHidden(causes, from, until, gaps, run.ended.value_or(run.began)) ||
           TimeOffAfter(agent, clock.ToWall(from), clock.Ahead()).began() <= clock.ToWall(until);
  };
  Learn(agent.work.Edit().rhythm.Edit(), run, was_excused, LocaleOf(*agent.settings, clock));
}

void RecallRun(Work& work, const EndedRun& run, Duration ahead) {
  const std::optional<Time> began = run.started ? run.started : run.ended;
  if (!began) return;
  const bool timed = run.started && run.ended;
  if (timed && run.outcome == RunOutcome::kSucceeded)
    work.lengths.AddGoodRun(*run.ended - *began, *run.ended - ahead);
  Learn(work.rhythm.Edit(),
        {*began - ahead, timed ? std::optional(*run.ended - ahead) : std::nullopt},
        [](Time, Time) { return false; }, {absl::UTCTimeZone(), ahead});
}

learning::Forecast NextLearnedRun(const Agent& agent, const Clock& clock) {
  const Settings& settings = *agent.settings;
  const learning::Rhythm& rhythm = *agent.work->rhythm;
  const learning::Locale locale = LocaleOf(settings, clock);
  learning::Forecast next = agent.interruptions->resumed_at > rhythm.rest.since
                                ? ExpectFrom(rhythm, agent.interruptions->resumed_at, locale)
                                : Expect(rhythm, locale);
  if (const Time snoozed = agent.interruptions->snoozed_until.value_or(kAtOnce);
      snoozed > next.due) {
    const bool has_slots =
        next.basis == learning::Basis::kClock || next.basis == learning::Basis::kMonth;
    next = ExpectFrom(rhythm, snoozed, locale);
    if (!has_slots) next.due = snoozed;
  }
  next = PastTimeOff(next, agent, clock);
  if (settings.grace) next.grace = *settings.grace + next.margin;
  return next;
}

bool MayBeRetry(const Agent& agent, Time before, Time later, const Clock& clock) {
  const learning::Forecast next =
      ExpectAfterRun(*agent.work->rhythm, before, LocaleOf(*agent.settings, clock));
  const Duration wait = std::min(next.due - before, agent.work->rhythm->regularity.usual_gap);
  return next.IsRegular() && 2 * (later - before) < wait;
}

Time LearnedRunAfter(const Agent& agent, Time time, const Clock& clock) {
  const learning::Locale locale = LocaleOf(*agent.settings, clock);
  return PastTimeOff(ExpectAfterRun(*agent.work->rhythm, time, locale), agent, clock).due;
}

}  // namespace heartwatch
