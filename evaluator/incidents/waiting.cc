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
    return {renewed, renewed + settings.MaxRuntime()};
  }
  const bool short_only =
      agent.replicas->short_since && !agent.holding.Has(Reason::kHeartbeatStale);
  const Time due = std::min(agent.due, agent.deadline == kNever ? agent.SilentSince() : kNever);
  return {short_only ? *agent.replicas->short_since + settings.interval : due,
          std::max(due, agent.SilentSince()) + settings.Grace() / 2};
}

// A cause that was only late has lost a report or two, and has restarted nothing.
Duration TimeToReport(const Blame& blame, const Agent& agent) {
  const Settings& settings = *agent.settings;
  if (agent.IsOccasional())
    return blame.cause_was_down ? settings.Grace() : std::min(settings.Grace(), kTimeToRetry);
  return blame.cause_was_down ? settings.Threshold() : settings.Interval();
}

// Time in which it could be heard, from the end of the first outage.
Time AfterOutages(const Blame& blame, Duration length, const Gaps& gaps) {
  if (blame.outages.empty()) return kAtOnce;
  const Time back = blame.outages.front().ended;
  const Time until = AfterHearing(back, length, gaps, blame.outages);
  // A gap prolongs a wait that it interrupts, and none that was over.
  if (gaps.AwayBetween(back, until) == 0s) return until;
  return Deadline({back - 1ms, until, length}, gaps, blame.outages);
}

}  // namespace

void NoteOutage(Blame& blame, const Agent& agent, const std::string& cause, const Outage& outage) {
  if (outage.span.ended <= MissingReport(agent).from) return;
  if (blame.outages.empty() || outage.span.ended > blame.outages.back().ended) blame.cause = cause;
  AddSpan(blame.outages, outage.span, kMostOutages);
  blame.cause_was_down |= outage.down;
}

Time LapseOf(const Blame& blame, const Agent& agent, const Gaps& gaps) {
  const Settings& settings = *agent.settings;
  const Expectation missing = MissingReport(agent);
  const Time from = std::min(NextReport(agent).from, missing.from);
  const Duration half_way =
      (agent.IsOccasional() ? 0s : settings.Interval()) + settings.Grace() / 2;
  return std::max(Deadline({from, missing.deadline}, gaps), AfterOutages(blame, half_way, gaps));
}

Time EndOfWait(const Blame& blame, const Agent& agent, const Gaps& gaps) {
  const Time until = AfterOutages(blame, TimeToReport(blame, agent), gaps);
  // A run that has begun by then may make up for the missed one.
  const std::optional<Time> caught_up = CatchingUpUntil(agent, gaps);
  return blame.outages.empty() ? until : std::max(until, caught_up.value_or(until));
}

Time EarliestEndOfWait(const Blame& blame, const Agent& agent, const Clock& clock,
                       const Gaps& gaps) {
  const Time until = EndOfWait(blame, agent, gaps);
  if (blame.outages.empty() || !HasMissedRun(agent) || !agent.work->runs.empty() ||
      blame.outages.back().ended >= agent.deadline || agent.due == kNever ||
      DueAfter(*agent.settings, agent.due, clock) <= until) {
    return until;
  }
  return std::min(until, AfterOutages(blame, kBriefWait, gaps));
}

}  // namespace heartwatch
