#include "evaluator/policy/pause.h"

#include "evaluator/policy/runs.h"
#include "evaluator/policy/schedule.h"

namespace heartwatch {
namespace {

void ForgetTrouble(Agent& agent) {
  agent.status = Health::kHealthy;
  agent.busy = false;
  agent.consecutive_failures.reset();
  agent.symptoms = {};
  Replicas& replicas = agent.replicas.Edit();
  replicas.processes.clear();
  replicas.instances.clear();
  replicas.short_since.reset();
  Work& work = agent.work.Edit();
  work.failures.clear();
  work.recent_starts.clear();
  work.recent_finishes.clear();
}

}  // namespace

void BeginPause(Agent& agent, bool manual_resume, const Clock& clock, Time now) {
  Interruptions& interruptions = agent.interruptions.Edit();
  interruptions.paused_at = interruptions.paused_at.value_or(now);
  interruptions.manual_resume = manual_resume;
  for (size_t index = 0; index < agent.work->runs.size(); ++index)
    agent.work.Edit().runs[index].in_pause = false;
  agent.holding = {};
  agent.archival = {};
  Reschedule(agent, clock);
}

Time PauseEndsAt(const Agent& agent, const Gaps& gaps) {
  Time at = kNever;
  for (const Run& run : agent.work->runs) {
    if (run.in_pause && !run.doubtful) at = std::min(at, OverdueAt(agent, run, gaps));
  }
  return at;
}

void EndPause(Agent& agent, bool by_report, const Clock& clock, Time now,
              std::vector<EndedRun>& ended) {
  Interruptions& interruptions = agent.interruptions.Edit() = {};
  interruptions.resumed_at = agent.progress_at = now;
  interruptions.unheard_since_pause = !by_report;
  ForgetTrouble(agent);
  RenewOrLoseRuns(agent, clock, now, ended);
  Reschedule(agent, clock);
}

}  // namespace heartwatch
