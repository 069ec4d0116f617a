#include "evaluator/policy/schedule.h"

#include <utility>

#include "evaluator/policy/learned.h"
#include "evaluator/policy/pushes.h"
#include "evaluator/policy/time_off.h"

namespace heartwatch {
namespace {

// Bounds the search if maintenance never ends. The agent's pages are still held then.
constexpr int kMostWindowsSkipped = 500;

// Whether a report at `time` is early for `slot`: it is within `early`, and no slot lies as near
// behind it. Every slot counts here, even one that is not demanded.
bool IsEarlyFor(Time slot, const Schedule& schedule, Duration early, Time time) {
  return slot <= time + early && schedule.After(time - (slot - time)).possible == slot;
}

// The first slot from `slot` on that is not in time off. `slot` is a wall time, `ahead` of the
// timeline, and the result is on the timeline.
Time SkipTimeOff(const Agent& agent, Time slot, Duration ahead) {
  for (int skipped = 0; slot != kNever && skipped < kMostWindowsSkipped; ++skipped) {
    const Span off = TimeOffAfter(agent, slot, ahead);
    if (!off.Has(slot)) break;
    slot = agent.settings->schedule.value().Next(off.ended - 1ms);
  }
  return Plus(slot, -ahead);
}

// The end of the time off that `due` falls in. A weekly job that is due on Christmas Day is next
// due on New Year's Day, so days off at its later turns count too.
Time EndOfTimeOff(const Agent& agent, Time due, Duration ahead) {
  const Settings& settings = *agent.settings;
  const auto time_off = [&](Time wall) {
    return MayBeJob(agent) ? TimeOffAfter(agent, wall, ahead) : DayOffAfter(settings, wall);
  };
  Time ends = FirstOutside(due, time_off);
  for (Time turn = due; ends > turn; ends = FirstOutside(turn, time_off)) {
    turn += (ends - turn + settings.interval - 1ms) / settings.interval * settings.interval;
    if (!DayOffAfter(settings, turn).Has(turn)) break;
  }
  return ends;
}

// A threshold lets the report come at any time until the deadline. So if a day off begins before
// then, the report may be one that falls on it.
Time MovedIntoDayOff(const Settings& settings, Time due) {
  const Time begins = settings.by_threshold ? DayOffAfter(settings, due).began() : kNever;
  return begins < due + settings.Grace() ? std::max(begins, due) : due;
}

// An agent that was due in its time off gets a whole interval after that ends.
Time DueByInterval(const Agent& agent, const Clock& clock) {
  const Settings& settings = *agent.settings;
  const Time due = std::max(agent.SilentSince() + settings.interval,
                            agent.interruptions->snoozed_until.value_or(kAtOnce));
  if (!HasTimeOff(agent)) return due;
  // A step of the wall clock does not close a window that was open.
  Time closes = due;
  for (const Duration ahead : {clock.LastingAheadAt(agent.SilentSince()), clock.Ahead()})
    closes = std::max(closes,
                      EndOfTimeOff(agent, MovedIntoDayOff(settings, due + ahead), ahead) - ahead);
  return closes == due ? due : closes + settings.interval;
}

// The agent's slots up to this time are not owed.
Time MetUntil(const Agent& agent) {
  const std::optional<Time>& met = agent.work->met_until;
  return met ? std::max(*met, agent.interruptions->resumed_at) : agent.SilentSince();
}

// The next owed slot, on the timeline, if the wall clock is `ahead` of that.
Time NextSlot(const Agent& agent, Duration ahead) {
  const Settings& settings = *agent.settings;
  const Schedule& schedule = *settings.schedule;
  const Time from = MetUntil(agent) + ahead;
  auto [nearest, slot] = schedule.After(from);
  // The report that ends a pause meets its own run's slot, and not the next one too.
  const Time ran = agent.heard_at >= agent.interruptions->resumed_at
                       ? agent.work->met_until.value_or(from - ahead) + ahead
                       : from;
  if (agent.heard_at && IsEarlyFor(nearest, schedule, settings.early, ran)) {
    slot = schedule.Next(nearest);
  }
  // A job that snoozes will next report at a slot, not when the snooze ends.
  if (agent.interruptions->snoozed_until && *agent.interruptions->snoozed_until + ahead > slot) {
    slot = schedule.Next(*agent.interruptions->snoozed_until + ahead - 1ms);
  }
  return SkipTimeOff(agent, slot, ahead);
}

// After a step of the wall clock, nobody knows which reading the job's own machine shares. So a run
// is demanded only once both call for it. A slot that had passed before the step stays owed.
Time DueSlot(const Agent& agent, const Clock& clock) {
  const Duration ahead_then = clock.LastingAheadAt(MetUntil(agent));
  const Time slot = NextSlot(agent, ahead_then);
  if (ahead_then == clock.LastingAheadAt(slot) || agent.holding.Has(Reason::kHeartbeatStale))
    return slot;
  return std::max(slot, NextSlot(agent, clock.Ahead()));
}

}  // namespace

std::string GivenInWords(const Settings& settings) {
  if (settings.timing == Timing::kNone) return "never expected";
  return settings.schedule ? settings.schedule->InWords()
                           : "every " + FormatDuration(settings.interval);
}

Time NextExpected(const Agent& agent, Time time, const Clock& clock) {
  const std::optional<Schedule>& schedule = agent.settings->schedule;
  return schedule ? SkipTimeOff(agent, schedule->Next(clock.ToWall(time)), clock.Ahead()) : kNever;
}

std::optional<Time> SlotOf(const Settings& settings, Time time) {
  if (!settings.schedule) return std::nullopt;
  const Schedule& schedule = *settings.schedule;
  const Time ahead = schedule.After(time).possible;
  return schedule.Latest(IsEarlyFor(ahead, schedule, settings.early, time) ? ahead : time);
}

Time LoneRunBegan(const Agent& agent, const Clock& clock, Time at) {
  const Settings& settings = *agent.settings;
  if (!settings.schedule) return at;

  const Time wall = clock.ToWall(at);
  const std::optional<Time> ahead = SlotOf(settings, wall);
  const std::optional<Time> behind = ahead > wall ? settings.schedule->Latest(wall) : std::nullopt;
  if (!ahead || !behind) return at;

  const Duration longest = std::min(settings.Grace(), kBriefWait);
  // If the report was early after all, the next one still meets the slot in time, unless the
  // schedule has a break there.
  const bool steady = settings.schedule->After(*ahead).possible <= *ahead + (*ahead - *behind);
  const bool may_be_late = wall < *behind + longest && steady;
  return may_be_late || !agent.work->runs.empty() ? clock.FromWall(*behind) : at;
}

Time UnheardStartAt(const Agent& agent, const Clock& clock, Time at) {
  const Duration half = agent.work->run_duration.value_or(0s) / 2;
  // The run's own slot is no longer owed if the job was paused or archived since it began.
  const bool slot_open = agent.due <= at - half || agent.interruptions->resumed_at > at - 2 * half;
  const bool long_run =
      agent.settings->schedule && slot_open && PeriodFrom(agent, agent.due, clock) < 4 * half;
  return long_run ? at - half : LoneRunBegan(agent, clock, at);
}

void MeetSlot(Agent& agent, Time began) {
  if (agent.settings->schedule) {
    agent.work.Edit().met_until =
        std::max({agent.work->met_until.value_or(began), began, agent.work->missed_until});
  } else if (agent.work->met_until) {
    agent.work.Edit().met_until.reset();
  }
}

Expectation NextReport(const Agent& agent) {
  const Settings& settings = *agent.settings;
  const Expectation whole{agent.SilentSince(), agent.deadline};
  if (!agent.IsOccasional() || agent.deadline == kNever) return whole;
  const bool frequent = agent.due - std::min(whole.from, MetUntil(agent)) <= kBriefWait;
  const Duration allowance = frequent ? whole.allowance : std::max(agent.Grace(), kTimeToRetry);
  const Duration early = settings.schedule ? settings.early : allowance;
  return {std::max(whole.from, agent.due - early), agent.deadline, allowance};
}

Time DueAfter(const Agent& agent, Time heard, const Clock& clock) {
  if (HasLearned(agent)) return LearnedRunAfter(agent, heard, clock);
  const Settings& settings = *agent.settings;
  const Time slot = NextExpected(agent, heard, clock);
  return slot == kNever ? heard + settings.Interval() : slot;
}

void Reschedule(Agent& agent, const Clock& clock) {
  const Settings& settings = *agent.settings;
  Duration grace = settings.Grace();
  if (agent.IsPaused() || agent.AwaitsFirstReport() || settings.timing == Timing::kNone) {
    agent.due = kNever;
  } else if (const std::optional<PushDue> own = agent.pushes ? DueByPushes(agent) : std::nullopt) {
    agent.due =
        own->at == kNever ? kNever : SkippingDaysOff(agent.SilentSince(), own->at, settings, clock);
    grace = own->grace;
  } else if (HasLearned(agent)) {
    const learning::Forecast next = NextLearnedRun(agent, clock);
    std::tie(agent.due, grace) = std::pair(next.due, next.grace);
  } else {
    agent.due = settings.schedule ? DueSlot(agent, clock) : DueByInterval(agent, clock);
  }
  // A scheduler may hold a run back until the one before it has finished.
  agent.deadline = Plus(std::max(agent.due, agent.SilentSince()), grace);
}

}  // namespace heartwatch
