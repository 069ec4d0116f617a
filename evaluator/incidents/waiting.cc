#include "evaluator/incidents/waiting.h"

#include "evaluator/policy/runs.h"
#include "evaluator/policy/schedule.h"

namespace heartwatch {
namespace {

constexpr size_t kMostOutages = 16;

// The report that never came: from when it was due, until its agent had plainly failed.
Expectation MissingReport(const Agent& agent) {
  const Settings& settings = *agent.settings;
  if (agent.holding.Has(Reason::kRunOverdue) && !agent.work->runs.empty()) {
    const Time renewed = std::ranges::min(agent.work->runs, {}, &Run::renewed).renewed;
    return {renewed, renewed + agent.MaxRuntime()};
  }
  const bool short_only =
      agent.replicas->short_since && !agent.holding.Has(Reason::kHeartbeatStale);
  const Time due = std::min(agent.due, agent.deadline == kNever ? agent.SilentSince() : kNever);
  return {short_only ? *agent.replicas->short_since + settings.interval : due,
          std::max(due, agent.SilentSince()) + agent.Grace() / 2};
}

// How long the agent gets after an outage. It is less if the cause was only late, since that loses
// a report or two and restarts nothing.
Duration TimeToReport(const Blame& blame, const Agent& agent) {
  const Settings& settings = *agent.settings;
  if (agent.IsOccasional())
    return blame.cause_was_down ? agent.Grace() : std::min(agent.Grace(), kTimeToRetry);
  // Instances that were lost before the outage were not restarted by it, so they get less too.
  const bool lost_before = !agent.holding.Has(Reason::kHeartbeatStale) &&
                           Plus(agent.replicas->short_since.value_or(kNever),
                                settings.Threshold()) < blame.outages.front().began();
  return blame.cause_was_down && !lost_before ? settings.Threshold() : settings.Interval();
}

// A gap prolongs a wait that it interrupts, but does not revive one that was over.
Time AfterInterruptions(const Expectation& wait, const Gaps& gaps, const Spans& outages) {
  return gaps.AwayBetween(wait.from, wait.deadline) > 0s ? Deadline(wait, gaps, outages)
                                                         : wait.deadline;
}

// When the agent has been audible for `length`, counted from the end of the first outage.
Time AfterOutages(const Blame& blame, Duration length, const Gaps& gaps) {
  if (blame.outages.empty()) return kAtOnce;
  const Time back = blame.outages.front().ended;
  return AfterInterruptions({back - 1ms, AfterHearing(back, length, gaps, blame.outages), length},
                            gaps, blame.outages);
}

}  // namespace

void NoteOutage(Blame& blame, const Agent& agent, const std::string& cause, const Outage& outage) {
  if (outage.span.ended <= MissingReport(agent).from) return;
  const bool latest = blame.outages.empty() || outage.span.ended > blame.outages.back().ended;
  if (outage.down == blame.cause_was_down ? latest : outage.down) blame.outlasted = cause;
  AddSpan(blame.outages, outage.span, kMostOutages);
  blame.cause_was_down |= outage.down;
}

Time LapseOf(const Blame& blame, const Agent& agent, const Gaps& gaps) {
  const Settings& settings = *agent.settings;
  const Expectation missing = MissingReport(agent);
  const Time from = std::min(NextReport(agent).from, missing.from);
  const Duration half_way = (agent.IsOccasional() ? 0s : settings.Interval()) + agent.Grace() / 2;
  return std::max(AfterInterruptions({from, missing.deadline}, gaps, {}),
                  AfterOutages(blame, half_way, gaps));
}

Time EndOfWait(const Blame& blame, const Agent& agent, const Gaps& gaps) {
  if (blame.outages.empty()) return kAtOnce;
  const Duration length = TimeToReport(blame, agent);
  const Duration least =
      std::min(length, agent.IsOccasional() ? kTimeToRetry : agent.settings->Interval());
  const Time until = std::max(AfterOutages(blame, length, gaps),
                              AfterHearing(blame.outages.back().ended, least, gaps));
  // A run that has begun by then may make up for the missed one.
  return std::max(until, CatchingUpUntil(agent, gaps).value_or(until));
}

Time EarliestEndOfWait(Time until, const Blame& blame, const Agent& agent, const Clock& clock,
                       const Gaps& gaps) {
  if (blame.outages.empty() || !HasMissedRun(agent) || !agent.work->runs.empty() ||
      blame.outages.back().ended >= agent.deadline || agent.due == kNever ||
      DueAfter(agent, agent.due, clock) <= until) {
    return until;
  }
  return std::min(until, AfterOutages(blame, kBriefWait, gaps));
}

}  // namespace heartwatch
