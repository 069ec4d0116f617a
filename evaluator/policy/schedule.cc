#include "evaluator/policy/schedule.h"

namespace heartwatch {
namespace {

// Bounds the search where maintenance never ends. Its pages are held all the same.
constexpr int kMostWindowsSkipped = 500;

// A report meets the slot ahead of it if no slot lies as near behind it. Here every slot counts,
// even one that is not demanded.
bool IsEarlyFor(Time slot, const Schedule& schedule, Duration early, Time time) {
  return slot <= time + early && schedule.After(time - (slot - time)).possible == slot;
}

Time SkipMaintenance(const Settings& settings, const Schedule& schedule, Time slot) {
  for (int skipped = 0; slot != kNever && skipped < kMostWindowsSkipped; ++skipped) {
    Time until = slot;
    for (const MaintenanceWindow& window : settings.maintenance) {
      until = std::max(until, window.OpenUntil(slot).value_or(slot));
    }
    if (until == slot) break;
    slot = schedule.Next(until - 1ms);
  }
  return slot;
}

// For a wall clock that is `ahead` of the timeline.
Time NextSlot(const Agent& agent, Duration ahead) {
  const Settings& settings = *agent.settings;
  const Schedule& schedule = *settings.schedule;
  const Time heard = agent.SilentSince() + ahead;
  auto [nearest, slot] = schedule.After(heard);
  if (agent.heard_at && IsEarlyFor(nearest, schedule, settings.early, heard)) {
    slot = schedule.Next(nearest);
  }
  // A job that snoozes will next report at a slot, not when the snooze ends.
  if (agent.snoozed_until && *agent.snoozed_until + ahead > slot) {
    slot = schedule.Next(*agent.snoozed_until + ahead - 1ms);
  }
  return Plus(SkipMaintenance(settings, schedule, slot), -ahead);
}

// After a step of the wall clock, nobody knows which reading the job's own machine shares. So a run
// is demanded only once both call for it, and a demand that was made stands.
Time DueSlot(const Agent& agent, const Clock& clock) {
  const Duration ahead_then = clock.AheadAt(agent.SilentSince());
  const Time slot = NextSlot(agent, ahead_then);
  if (ahead_then == clock.Ahead() || agent.holding.Has(Reason::kHeartbeatStale)) return slot;
  return std::max(slot, NextSlot(agent, clock.Ahead()));
}

}  // namespace

Time NextExpected(const Settings& settings, Time time) {
  if (!settings.schedule) return kNever;
  return SkipMaintenance(settings, *settings.schedule, settings.schedule->Next(time));
}

std::optional<Time> SlotOf(const Settings& settings, Time time) {
  if (!settings.schedule) return std::nullopt;
  const Schedule& schedule = *settings.schedule;
  const Time ahead = schedule.After(time).possible;
  return schedule.Latest(IsEarlyFor(ahead, schedule, settings.early, time) ? ahead : time);
}

Time DueAfter(const Settings& settings, Time heard, const Clock& clock) {
  const Time slot = NextExpected(settings, clock.ToWall(heard));
  return slot == kNever ? heard + settings.Interval() : clock.FromWall(slot);
}

void Reschedule(Agent& agent, const Clock& clock) {
  if (agent.paused_at || agent.AwaitsFirstReport()) {
    agent.due = agent.deadline = kNever;
    return;
  }
  const Settings& settings = *agent.settings;
  agent.due = settings.schedule ? DueSlot(agent, clock)
                                : std::max(agent.SilentSince() + settings.interval,
                                           agent.snoozed_until.value_or(kAtOnce));
  agent.deadline = Plus(agent.due, settings.Grace());
}

}  // namespace heartwatch
