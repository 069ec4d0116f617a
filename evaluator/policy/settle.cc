#include "evaluator/policy/settle.h"

#include "evaluator/policy/archiving.h"
#include "evaluator/policy/instances.h"
#include "evaluator/policy/missed.h"
#include "evaluator/policy/pause.h"
#include "evaluator/policy/processes.h"
#include "evaluator/policy/runs.h"
#include "evaluator/policy/schedule.h"
#include "evaluator/policy/verdict.h"

namespace heartwatch {
namespace {

// No timer fires as late as this, even in a storm.
constexpr Duration kLongestLag = 1min;

}  // namespace

TimedUpdate Settle(Agent& agent, const Clock& clock, const Gaps& gaps, Time now,
                   std::vector<EndedRun>& ended) {
  if (agent.IsPaused()) return {false, PauseEndsAt(agent, gaps)};
  TimedUpdate update = MissProcesses(agent, gaps, now);
  update.Add(ForgetInstances(agent, gaps, now));
  update.Add(DropDoubtfulRun(agent, now));

  const Verdict verdict = Judge(agent, clock, gaps, now);
  update.Add({verdict.holding != agent.holding, verdict.changes_at});
  agent.holding = verdict.holding;
  agent.replicas.Set(&Replicas::loops_until, verdict.loops_until);

  update.Add(MissRuns(agent, clock, now, ended));
  if (const Time archive = ArchiveAt(agent, gaps); archive > now) update.Add({false, archive});
  return update;
}

// Most agents need nothing, and a reload must not set a million timers off.
Time SettleAgainAt(Agent& agent, const Clock& clock, const Gaps& gaps, Time now) {
  Reschedule(agent, clock);
  agent.replicas.Set(&Replicas::loops_until, Time());
  const Verdict verdict = Judge(agent, clock, gaps, now);
  const Replicas& replicas = *agent.replicas;
  const bool has_upkeep = replicas.processes.size() > 1 || !replicas.instances.empty() ||
                          agent.settings->min_instances > 1 || replicas.short_since ||
                          HasLeft(agent) || agent.archival || (agent.IsJob() && agent.IsDown());
  if (has_upkeep || verdict.holding != agent.holding) return now;
  return std::min(verdict.changes_at,
                  std::max(now, std::min(ArchiveAt(agent, gaps), PauseEndsAt(agent, gaps))));
}

bool IsDueByNewSettings(const Agent& agent, const Gaps& gaps) {
  const Time noticed_by = Plus(agent.deadline, kLongestLag);
  return gaps.AnyAfter(noticed_by) && gaps.AwayBetween(NextReport(agent).from, noticed_by) == 0s &&
         !agent.IsDown() && !agent.archival && SilenceCounts(agent) && agent.work->runs.empty();
}

// After a crash, the gap gives such an agent its whole threshold again. heartwatch's own beat is
// there to test the store, so it is always stored at once.
bool MayStoreLater(const Agent& agent, std::optional<Time> heard_before, Time progress_before,
                   const Gaps& gaps) {
  const std::optional<Duration> success_age = agent.settings->max_success_age;
  const bool averts_no_progress = success_age && agent.progress_at != progress_before &&
                                  progress_before + *success_age < agent.deadline;
  const Duration allowance = std::min(NextReport(agent).allowance, gaps.startup_grace());
  return heard_before && !gaps.AnyAfter(*heard_before) && agent.status == Health::kHealthy &&
         !agent.settings->schedule && agent.deadline - agent.SilentSince() <= allowance &&
         !averts_no_progress && agent.id != kSelfId;
}

}  // namespace heartwatch
