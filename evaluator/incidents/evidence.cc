#include "evaluator/incidents/evidence.h"

#include <fmt/core.h>

#include "evaluator/incidents/waiting.h"
#include "evaluator/policy/crashloop.h"
#include "evaluator/policy/drift.h"
#include "evaluator/policy/instances.h"
#include "evaluator/policy/learned.h"
#include "evaluator/policy/learning/rhythm_description.h"
#include "evaluator/policy/pushes.h"
#include "evaluator/policy/run_rules.h"

namespace heartwatch {

namespace {

void AddFailedRuns(const FailedRuns& failed, const Work& work, Time now, Evidence& evidence) {
  evidence.failed_runs = failed.count;
  evidence.broken_rule = failed.broken_rule;
  evidence.lasted = now - failed.since;
  evidence.instance = failed.instance;
  if (failed.instance.empty()) return;
  // What the agent said last may have come from another instance.
  evidence.message = failed.message;
  if (!work.finishes.empty() && work.finishes.back().instance != failed.instance)
    evidence.output.clear();
}

void AddPushes(const Agent& agent, Evidence& evidence) {
  if (!agent.pushes || evidence.reason != Reason::kHeartbeatStale) return;
  if (!agent.pushes->remark.empty()) evidence.message = agent.pushes->remark;
  if (const std::optional<PushDue> due = DueByPushes(agent)) {
    evidence.expected_at.reset();
    evidence.expectation = agent.pushes->remark.empty() ? due->why : "";
  }
}

bool MayBePod(const Agent& agent) {
  const Work& work = *agent.work;
  const bool has_runs = agent.IsJob() || !work.runs.empty() || work.run_duration || work.exit_code;
  return !has_runs && !agent.spooled && !agent.from_alertmanager && !agent.pushes &&
         agent.id != kSelfId && agent.settings->kind != Kind::kPresence;
}

void AddRunLimit(const Agent& agent, Evidence& evidence) {
  if (evidence.reason != Reason::kRunOverdue || agent.settings->max_runtime) return;
  const RunLengths& lengths = agent.work->lengths;
  const std::string limit =
      lengths.runs == 0
          ? "It has not finished a good run yet. Once it has, runs may take twice as long as that."
          : fmt::format("Its longest recent good run took {}.", RoughDuration(lengths.Longest()));
  evidence.expectation = evidence.expectation.empty() ? limit : limit + " " + evidence.expectation;
}

}  // namespace

void AddHistory(const Agent& agent, const Clock& clock, Evidence& evidence) {
  if (agent.settings->Learns()) {
    if (!agent.settings->MayIdle())
      evidence.expectation = Explain(*agent.work->rhythm, LocaleOf(*agent.settings, clock));
    return;
  }
  Drift drift = DriftOf(agent, clock);
  evidence.off_slot = drift.shift;
  evidence.expectation = std::move(drift.words);
}

Evidence GatherEvidence(const Agent& agent, Reason reason, const Fleet& fleet, Time now) {
  const Settings& settings = *agent.settings;
  Evidence evidence;
  evidence.reason = reason;
  evidence.last_heartbeat = fleet.clock().ToWall(agent.heard_at);
  evidence.last_success = agent.last_success;
  evidence.failures = agent.consecutive_failures.value_or(agent.work->FailedInARow());
  evidence.message = agent.symptoms->message;
  evidence.job = agent.IsJob();
  evidence.pod = MayBePod(agent);
  evidence.missed_run = kAbsences.Has(reason) && HasMissedRun(agent);
  if (settings.include_output) evidence.output = agent.work->output;
  const FailedRuns* failed = agent.work->WorstFailures();
  if (failed != nullptr) evidence.exit_code = failed->exit_code;

  const auto silent_since = [&](Time since) {
    evidence.lasted = now - since;
    evidence.away = fleet.gaps().AwaySince(since);
  };
  const auto name_instance = [&] {
    const Instance* instance = InstanceBehind(agent, reason);
    if (instance == nullptr) return;
    evidence.instance = instance->name;
    evidence.message = instance->symptoms->message;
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
      if ((settings.schedule || HasLearned(agent)) && agent.due != kNever)
        evidence.expected_at = fleet.clock().ToWall(agent.due);
      break;
    case Reason::kCrashloop: {
      Crashloop loop = TraceCrashloop(agent, fleet.gaps());
      evidence.restarts = std::max(loop.starts, settings.crashloop_min_restarts);
      evidence.instance = std::move(loop.instance);
      evidence.lasted = settings.crashloop_window;
      break;
    }
    case Reason::kFailed:
      if (failed != nullptr && (agent.status != Health::kFailed || FailedTooOften(agent))) {
        AddFailedRuns(*failed, *agent.work, now, evidence);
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
      evidence.lasted = now - agent.symptoms->degraded_since;
      break;
    case Reason::kNoProgress:
      evidence.lasted = now - agent.progress_at;
      break;
    case Reason::kIdleTooLong:
      evidence.lasted = now - agent.SilentSince();
      break;
  }
  // A learned schedule explains only why a run was expected.
  if (reason == Reason::kHeartbeatStale || !settings.Learns())
    AddHistory(agent, fleet.clock(), evidence);
  AddPushes(agent, evidence);
  AddRunLimit(agent, evidence);
  return evidence;
}

}  // namespace heartwatch
