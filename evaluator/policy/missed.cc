#include "evaluator/policy/missed.h"

#include "evaluator/base/text.h"
#include "evaluator/policy/learned.h"
#include "evaluator/policy/schedule.h"
#include "evaluator/policy/time_off.h"

namespace heartwatch {
namespace {

constexpr int kMostMissedAtOnce = 100;

Time SlotAfter(const Agent& agent, Time slot, const Clock& clock) {
  const Settings& settings = *agent.settings;
  if (HasLearned(agent)) return LearnedRunAfter(agent, slot, clock);
  if (!settings.schedule) return SkippingDaysOff(slot, slot + settings.interval, settings, clock);
  return NextExpected(agent, slot, clock);
}

// The slots of the open runs, as wall times. Such a run is not missed: it will end, or be lost.
std::vector<Time> StartedSlots(const Agent& agent, const Clock& clock) {
  std::vector<Time> slots;
  for (const Run& run : agent.work->runs) {
    const std::optional<Time> own = SlotOf(*agent.settings, clock.ToWall(run.started));
    slots.push_back(own.value_or(clock.ToWall(agent.due)));
  }
  return slots;
}

// Records the slots up to `until` as missed, unless they are already. Returns the next slot.
Time MissSlotsUntil(Time until, Agent& agent, const Clock& clock, std::vector<EndedRun>& ended) {
  Time slot = agent.work->missed_until < agent.due
                  ? agent.due
                  : SlotAfter(agent, agent.work->missed_until, clock);
  if (slot > until) return slot;
  const std::vector<Time> started = StartedSlots(agent, clock);
  for (int count = 1; slot <= until; ++count) {
    if (!Contains(started, clock.ToWall(slot))) {
      EndedRun& run = ended.emplace_back();
      run.slot = clock.ToWall(slot);
      run.outcome = RunOutcome::kMissed;
    }
    agent.work.Edit().missed_until = count == kMostMissedAtOnce ? until : slot;
    slot = SlotAfter(agent, agent.work->missed_until, clock);
  }
  return slot;
}

bool MissesRuns(const Agent& agent) {
  return agent.holding.Has(Reason::kHeartbeatStale) && agent.IsJob();
}

}  // namespace

TimedUpdate MissRuns(Agent& agent, const Clock& clock, Time now, std::vector<EndedRun>& ended) {
  if (!MissesRuns(agent)) return {};
  const Duration grace = agent.Grace();
  const Time before = agent.work->missed_until;
  const Time next = MissSlotsUntil(now - grace, agent, clock, ended);
  // A dead job that was to run every second must not keep the timers and the disk busy for ever.
  const Duration rest = std::min<Duration>((now - std::min(agent.deadline, now)) / 4, 1min);
  return {agent.work->missed_until != before, std::max(Plus(next, grace), now + rest)};
}

void NoteRunBegan(Time began, Agent& agent, const Clock& clock, std::vector<EndedRun>& ended) {
  if (MissesRuns(agent)) {
    const Settings& settings = *agent.settings;
    const std::optional<Time> own = SlotOf(settings, clock.ToWall(began));
    const Duration period = HasLearned(agent) ? agent.Grace() : settings.Interval();
    const Time before = own ? clock.FromWall(*own) - 1ms : began - period;
    if (own || !settings.schedule) MissSlotsUntil(before, agent, clock, ended);
  }
  MeetSlot(agent, began);
}

}  // namespace heartwatch
