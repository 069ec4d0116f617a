#include "evaluator/policy/archiving.h"

#include "evaluator/policy/runs.h"
#include "evaluator/policy/schedule.h"
#include "evaluator/policy/verdict.h"

namespace heartwatch {
namespace {

void ForgetHealth(Agent& agent) {
  agent.status = Health::kHealthy;
  agent.consecutive_failures.reset();
  agent.symptoms = {};
}

}  // namespace

bool HasLeft(const Agent& agent) {
  return agent.settings->kind == Kind::kEphemeral && agent.stopped &&
         agent.work->failures.empty() && !agent.settings->IsDeclared();
}

Time ArchiveAt(const Agent& agent, const Gaps& gaps) {
  const Settings& settings = *agent.settings;
  const std::optional<Duration> after = settings.ArchiveAfter();
  if (!after || settings.IsDeclared() || agent.IsPaused()) return kNever;
  const bool could_still_page = (SilenceCounts(agent) && settings.timing != Timing::kNone) ||
                                !agent.work->runs.empty() ||
                                (settings.max_idle && settings.MayIdle());
  if (could_still_page &&
      !agent.holding.HasAny({Reason::kHeartbeatStale, Reason::kRunOverdue, Reason::kIdleTooLong}))
    return kNever;
  return Deadline({agent.SilentSince(), agent.SilentSince() + *after}, gaps);
}

bool Shelve(Agent& agent, Time now) {
  // An agent that only sends heartbeats needs no record: its next one says everything.
  const bool has_runs = agent.work->run_reports > 0 || agent.work->runs_ended > 0;
  if (!has_runs && !agent.in_file && !agent.declaration) return false;

  Interruptions& interruptions = agent.interruptions.Edit();
  // Its `known_since` will move.
  if (!agent.heard_at) interruptions.resumed_at = agent.SilentSince();
  if (std::exchange(interruptions.paused_at, std::nullopt)) interruptions.resumed_at = now;
  interruptions.downs.clear();
  if (!agent.replicas->instances.empty()) ForgetHealth(agent);
  agent.archival.Edit() = {now, std::exchange(agent.holding, {}).With(agent.archival->standing)};
  agent.in_file = interruptions.manual_resume = agent.busy = agent.stopped = false;
  agent.replicas = {};
  agent.outage = {};
  if (agent.pushes) agent.pushes.Edit().job.clear();
  agent.declaration = nullptr;
  agent.settings = nullptr;
  return true;
}

void Unshelve(Agent& agent, const Clock& clock, Time now, std::vector<EndedRun>& ended) {
  const Time archived_at = std::exchange(agent.archival.Edit().at, std::nullopt).value_or(now);
  const auto fell_meanwhile = [&](Time time) { return archived_at < time && time <= now; };
  LoseRuns(agent, clock, ended,
           [&](const Run& run) { return fell_meanwhile(run.renewed + agent.MaxRuntime()); });
  Reschedule(agent, clock);
  if (now >= agent.deadline && !agent.IsJob()) ForgetHealth(agent);
  if (fell_meanwhile(agent.due)) agent.interruptions.Edit().resumed_at = now;
}

void RestoreStanding(Agent& agent, bool by_report, const Clock& clock, Time now) {
  if (!agent.archival) return;
  // The other reasons need no restoring: the verdict derives them from the record.
  const Reasons standing = std::exchange(agent.archival, {})->standing;
  agent.holding.Set(Reason::kFailed, standing.Has(Reason::kFailed));
  agent.holding.Set(Reason::kRunOverdue, standing.Has(Reason::kRunOverdue));
  agent.holding.Set(Reason::kHeartbeatStale, standing.Has(Reason::kHeartbeatStale) && !by_report);
  if (by_report && now >= agent.deadline) {
    agent.interruptions.Edit().resumed_at = now;
    Reschedule(agent, clock);
  }
}

}  // namespace heartwatch
