#include "evaluator/incidents/evidence.h"

#include "evaluator/policy/crashloop.h"
#include "evaluator/policy/instances.h"
#include "evaluator/policy/off_slot.h"
#include "evaluator/policy/run_rules.h"

namespace heartwatch {

Evidence GatherEvidence(const Agent& agent, Reason reason, const Fleet& fleet, Time now) {
  const Settings& settings = *agent.settings;
  Evidence evidence;
  evidence.reason = reason;
  evidence.last_heartbeat = fleet.clock().ToWall(agent.heard_at);
  evidence.last_success = agent.last_success;
  evidence.failures = agent.consecutive_failures.value_or(agent.work->failed_runs);
  evidence.message = agent.message;
  evidence.pod = !agent.spooled && !agent.job && !settings.schedule && agent.work->runs.empty() &&
                 !agent.work->run_duration && !agent.work->exit_code;
  evidence.behind = fleet.DependentsOf(agent.id);
  if (settings.include_output) evidence.output = agent.work->output;

  const auto silent_since = [&](Time since) {
    evidence.lasted = now - since;
    evidence.away = fleet.gaps().AwaySince(since);
  };
  const auto name_instance = [&] {
    const Instance* instance = InstanceBehind(agent, reason);
    if (instance == nullptr) return;
    evidence.instance = instance->name;
    evidence.message = instance->message;
  };
  switch (reason) {
    case Reason::kCutOff:
      silent_since(fleet.last_heard());
      evidence.message.clear();
      break;
    case Reason::kRunOverdue:
      if (!agent.work->runs.empty())
        silent_since(std::ranges::min(agent.work->runs, {}, &Run::renewed).renewed);
      break;
    case Reason::kHeartbeatStale:
      silent_since(agent.SilentSince());
      if (settings.schedule && agent.due != kNever) {
        evidence.expected_at = fleet.clock().ToWall(agent.due);
        evidence.off_slot = SteadyShift(agent, fleet.clock());
      }
      break;
    case Reason::kCrashloop: {
      Crashloop loop = TraceCrashloop(agent, fleet.gaps());
      evidence.restarts = std::max(loop.starts, settings.crashloop_min_restarts);
      evidence.instance = std::move(loop.instance);
      evidence.lasted = settings.crashloop_window;
      break;
    }
    case Reason::kFailed:
      if (agent.work->unrecovered || FailedTooOften(agent)) {
        evidence.failed_runs = agent.work->failed_runs;
        evidence.exit_code = agent.work->exit_code;
        if (!agent.work->finishes.empty())
          evidence.broken_rule = agent.work->finishes.back().broken_rule;
        evidence.lasted = now - agent.work->failing_since;
      } else {
        name_instance();
      }
      break;
    case Reason::kConsecutiveFailures:
      name_instance();
      break;
    case Reason::kFailureRate:
      evidence.broken_rule = BrokenFailureRate(agent);
      break;
    case Reason::kTooManyRuns:
      evidence.broken_rule = BrokenMaxRuns(agent);
      break;
    case Reason::kTooFewInstances:
      silent_since(agent.replicas->short_since.value_or(now));
      evidence.instances = NamedInstances(agent);
      break;
    case Reason::kDegradedTooLong:
      name_instance();
      evidence.lasted = now - agent.degraded_since;
      break;
    case Reason::kNoProgress:
      evidence.lasted = now - agent.progress_at;
      break;
  }
  return evidence;
}

}  // namespace heartwatch
