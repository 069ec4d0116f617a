#include "evaluator/policy/missed.h"

#include "evaluator/policy/schedule.h"

namespace heartwatch {
namespace {

constexpr int kMostMissedAtOnce = 100;

Time SlotAfter(const Settings& settings, Time slot, const Clock& clock) {
  if (!settings.schedule) return slot + settings.interval;
  return clock.FromWall(NextExpected(settings, clock.ToWall(slot)));
}

// Such a run is not missed: it will end, or be lost.
bool HasStarted(const Agent& agent, Time slot, const Clock& clock) {
  return std::ranges::any_of(agent.work->runs, [&](const Run& run) {
    const std::optional<Time> own = SlotOf(*agent.settings, clock.ToWall(run.started));
    return own ? own == clock.ToWall(slot) : slot == agent.due;
  });
}

}  // namespace

Upkeep MissRuns(Agent& agent, const Clock& clock, Time now, std::vector<EndedRun>& ended) {
  if (!agent.holding.Has(Reason::kHeartbeatStale) || !agent.IsJob()) return {};
  const Settings& settings = *agent.settings;
  Upkeep upkeep;
  Time slot = agent.work->missed_until < agent.due
                  ? agent.due
                  : SlotAfter(settings, agent.work->missed_until, clock);
  for (int count = 1; Plus(slot, settings.Grace()) <= now; ++count) {
    if (!HasStarted(agent, slot, clock)) {
      EndedRun& run = ended.emplace_back();
      run.slot = clock.ToWall(slot);
      run.outcome = RunOutcome::kMissed;
    }
    agent.work.Edit().missed_until = count == kMostMissedAtOnce ? now - settings.Grace() : slot;
    upkeep.changed = true;
    slot = SlotAfter(settings, agent.work->missed_until, clock);
  }
  upkeep.next = Plus(slot, settings.Grace());
  return upkeep;
}

}  // namespace heartwatch
