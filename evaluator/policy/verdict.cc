#include "evaluator/policy/verdict.h"

#include <algorithm>

#include "evaluator/policy/crashloop.h"
#include "evaluator/policy/instances.h"
#include "evaluator/policy/processes.h"
#include "evaluator/policy/run_rules.h"
#include "evaluator/policy/runs.h"
#include "evaluator/policy/schedule.h"
#include "evaluator/policy/time_off.h"

namespace heartwatch {
namespace {

// One method for each reason. Every look at the clock goes through Reached, which is how the
// verdict knows when it could next change.
class ReasonEvaluator {
 public:
  ReasonEvaluator(const Agent& agent, const Clock& clock, const Gaps& gaps, Time now)
      : agent_(agent), settings_(*agent.settings), clock_(clock), gaps_(gaps), now_(now) {}

  Verdict Decide() {
    Reasons& holding = verdict_.holding;
    holding.Set(Reason::kCutOff,
                agent_.holding.Has(Reason::kCutOff));  // Decided for the whole fleet, not here.
    holding.Set(Reason::kRunOverdue, RunOverdue());
    holding.Set(Reason::kHeartbeatStale, Stale());
    holding.Set(Reason::kCrashloop, Crashlooping());
    holding.Set(Reason::kFailed, Failed());
    holding.Set(Reason::kConsecutiveFailures,
                agent_.consecutive_failures.value_or(0) > settings_.max_failures);
    holding.Set(Reason::kFailureRate, FailsTooMuch());
    holding.Set(Reason::kTooFewInstances, TooFewInstances());
    holding.Set(Reason::kTooManyRuns,
                settings_.max_runs && !Reached(MaxRunsMendsAt(agent_, gaps_)));
    holding.Set(Reason::kDegradedTooLong, DegradedTooLong());
    holding.Set(Reason::kNoProgress, NoProgress());
    holding.Set(Reason::kIdleTooLong, IdleTooLong());
    return verdict_;
  }

 private:
  bool Reached(Time time) {
    if (now_ < time) verdict_.changes_at = std::min(verdict_.changes_at, time);
    return now_ >= time;
  }

  // Whether the limit has passed. Once a reason holds, only a report ends it: a gap or a longer
  // limit does not.
  bool Expired(Reason reason, const Expectation& expected) {
    return agent_.holding.Has(reason) || Reached(Deadline(expected, gaps_));
  }

  // The limit for something that the agent must do within `length`, not counting days off.
  [[nodiscard]] Time After(Time since, Duration length) const {
    return SkippingDaysOff(since, since + length, settings_, clock_);
  }

  bool Overdue(const Run& run) { return Reached(OverdueAt(agent_, run, gaps_)); }

  // Once it holds, it stays until FinishRun clears it.
  bool RunOverdue() {
    return agent_.holding.Has(Reason::kRunOverdue) ||
           std::ranges::any_of(agent_.work->runs, [&](const Run& run) { return Overdue(run); });
  }

  // A job is not stale while an open run may be the owed one, or may be holding it back. A run that
  // a later one has overtaken holds back nothing.
  bool Stale() {
    const auto may_meet_slot = [&](const Run& run) {
      return (run.started >= agent_.work->met_until || run.renewed >= agent_.heard_at) &&
             !Overdue(run);
    };
    return SilenceCounts(agent_) && Expired(Reason::kHeartbeatStale, NextReport(agent_)) &&
           (agent_.holding.Has(Reason::kHeartbeatStale) ||
            std::ranges::none_of(agent_.work->runs, may_meet_slot));
  }

  bool Crashlooping() {
    const bool already = agent_.holding.Has(Reason::kCrashloop);
    if (already && now_ < agent_.replicas->loops_until) {
      verdict_.loops_until = agent_.replicas->loops_until;
    } else if (already) {
      verdict_.loops_until = TraceCrashloop(agent_, gaps_).lasts_until;
    } else if (MayCrashloop(agent_, gaps_, now_)) {
      const Crashloop loop = TraceCrashloop(agent_, gaps_);
      if (now_ < loop.begins_until) verdict_.loops_until = loop.lasts_until;
    }
    // The latest starts may yet turn out to be restarts.
    return !Reached(verdict_.loops_until) || (already && HasProcessInDoubt(agent_));
  }

  bool RetriesAreOver(Reason reason) {
    const Time since = agent_.work->WorstFailures()->since;
    return Expired(reason, {since, since + settings_.retry_window});
  }

  bool Failed() {
    if (agent_.status == Health::kFailed) return true;
    if (agent_.work->failures.empty()) return false;
    return (agent_.holding.Has(Reason::kFailed) || FailedTooOften(agent_)) &&
           RetriesAreOver(Reason::kFailed);
  }

  // The reason begins only with a failed run, and ends only after a good one.
  bool FailsTooMuch() {
    if (!settings_.max_failure_rate) return false;
    const Time mends_at = FailureRateMendsAt(agent_, gaps_);
    const bool failing = !agent_.work->failures.empty();
    if (agent_.holding.Has(Reason::kFailureRate)) return failing || !Reached(mends_at);
    return failing && mends_at != kAtOnce && RetriesAreOver(Reason::kFailureRate);
  }

  bool TooFewInstances() {
    return agent_.replicas->short_since &&
           StillReported(
               Reason::kTooFewInstances, *agent_.replicas->short_since, agent_.due,
               After(*agent_.replicas->short_since, settings_.interval + settings_.Grace()));
  }

  // Whether the agent is not idle. Idleness ends the reasons of StillReported, but a gap must not
  // be taken for idleness.
  bool Active(Reason reason) {
    if (!settings_.MayIdle()) return true;
    const Time idle_at =
        agent_.holding.Has(reason) ? Deadline(NextReport(agent_), gaps_) : agent_.deadline;
    return !agent_.stopped && !Reached(idle_at);
  }

  // Whether a reported condition has lasted until `limit`. It must do so before the next report is
  // `due`, since after that the last report says nothing of the present.
  bool StillReported(Reason reason, Time heard, Time due, Time limit) {
    const Time begins =
        gaps_.AnyAfter(heard) ? std::max(Deadline({heard, limit}, gaps_), now_) : limit;
    if (!agent_.holding.Has(reason) && begins > due) return false;
    return Active(reason) && Expired(reason, {heard, limit});
  }

  bool DegradedTooLong() {
    if (agent_.status != Health::kDegraded) return false;
    const Instance* instance = InstanceBehind(agent_, Reason::kDegradedTooLong);
    return StillReported(Reason::kDegradedTooLong,
                         instance != nullptr ? instance->heard : agent_.SilentSince(),
                         instance != nullptr ? instance->due : agent_.due,
                         agent_.symptoms->degraded_since + settings_.max_degraded);
  }

  bool NoProgress() {
    return settings_.max_success_age && agent_.heard_at > agent_.progress_at &&
           StillReported(Reason::kNoProgress, agent_.SilentSince(), agent_.due,
                         After(agent_.progress_at, *settings_.max_success_age));
  }

  // A busy agent that falls silent is not idle: it goes stale instead.
  bool IdleTooLong() {
    if (!settings_.max_idle || !settings_.MayIdle() || agent_.busy || agent_.AwaitsFirstReport())
      return false;
    const Time since = agent_.SilentSince();
    const Time limit = std::max(After(since, *settings_.max_idle),
                                agent_.interruptions->snoozed_until.value_or(kAtOnce));
    return Expired(Reason::kIdleTooLong, {since, limit});
  }

  const Agent& agent_;
  const Settings& settings_;
  const Clock& clock_;
  const Gaps& gaps_;
  Time now_;
  Verdict verdict_;
};

}  // namespace

Bucket BucketOf(const Agent& agent, Time now) {
  if (now >= agent.deadline) return Bucket::kDown;
  return now >= agent.due ? Bucket::kDegraded : Bucket::kOk;
}

State StateOf(const Agent& agent, Time now) {
  if (agent.IsPaused()) return State::kPaused;
  if (agent.IsDown()) return State::kDown;
  return IsIdle(agent, now) || agent.AwaitsFirstReport() ? State::kIdle : State::kUp;
}

Condition ConditionOf(const Agent& agent, Time now) {
  const State state = StateOf(agent, now);
  if (state == State::kPaused) return Condition::kPaused;
  if (state == State::kDown) return Condition::kDown;
  if (state == State::kIdle) return Condition::kIdle;
  if (!agent.work->runs.empty()) return Condition::kRunning;
  if (now >= agent.due) return Condition::kLate;
  if (agent.status == Health::kDegraded) return Condition::kDegraded;
  return agent.heard_at ? Condition::kUp : Condition::kExpected;
}

bool IsIdle(const Agent& agent, Time now) {
  if (agent.stopped) return agent.settings->kind != Kind::kAlwaysOn;
  return agent.settings->MayIdle() && now >= agent.deadline;
}

bool MustRun(const Agent& agent) {
  if (agent.IsPaused() || agent.AwaitsFirstReport()) return false;
  if (agent.settings->kind == Kind::kEphemeral) return !agent.stopped;
  // Only `serve` sends heartwatch's own heartbeat.
  return agent.settings->kind == Kind::kAlwaysOn && (agent.heard_at || agent.id != kSelfId);
}

bool SilenceCounts(const Agent& agent) { return MustRun(agent) || agent.busy; }

Verdict Judge(const Agent& agent, const Clock& clock, const Gaps& gaps, Time now) {
  return agent.IsPaused() ? Verdict() : ReasonEvaluator(agent, clock, gaps, now).Decide();
}

}  // namespace heartwatch
