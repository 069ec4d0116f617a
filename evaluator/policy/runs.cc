#include "evaluator/policy/runs.h"

#include <algorithm>

#include "evaluator/policy/failed_runs.h"
#include "evaluator/policy/learned.h"
#include "evaluator/policy/missed.h"
#include "evaluator/policy/repeats.h"
#include "evaluator/policy/run_rules.h"
#include "evaluator/policy/schedule.h"
#include "evaluator/policy/unheard.h"

namespace heartwatch {
namespace {

// The open run that the report names. If an id has been reused, the latest.
auto FindRun(auto& runs, const Heartbeat& beat) {
  const auto found = std::ranges::find_if(runs.rbegin(), runs.rend(),
                                          [&](const Run& run) { return IsNamedBy(beat, run); });
  return found == runs.rend() ? runs.end() : std::prev(found.base());
}

bool IsGivenUp(const Agent& agent, const Run& run, Time at) {
  return agent.holding.Has(Reason::kRunOverdue) && at - run.renewed >= agent.MaxRuntime();
}

// Takes the run that a finish closes off the list.
std::optional<Run> TakeRun(std::vector<Run>& runs, const Heartbeat& finish) {
  auto found = FindRun(runs, finish);
  if (found == runs.end() && finish.run_id.empty()) {
    found = std::ranges::find_if(
        runs, [&](const Run& run) { return IsSameInstance(run.instance, finish.instance); });
  }
  if (found == runs.end()) return std::nullopt;
  Run run = std::move(*found);
  runs.erase(found);
  return run;
}

// The longest that the run can have taken. A start that was delayed by a gap makes it look shorter.
Duration LongestItTook(const Settings& settings, const Run& run, const Gaps& gaps, Time at) {
  const Time from = std::min(at - settings.min_runtime, run.started);
  return std::max(at - run.started, Duration{}) + gaps.AwayBetween(from, run.started);
}

void NoteEnd(Agent& agent, const Heartbeat& beat, const RunVerdict& verdict, Time at) {
  Work& work = agent.work.Edit();
  const FailedRuns failure{beat.instance,
                           1,
                           at,
                           work.run_reports,
                           beat.exit_code,
                           verdict.broken_rule,
                           beat.message,
                           beat.type != BeatType::kRunFinished};
  NoteResult(work, beat.instance, verdict.good ? std::nullopt : std::optional(failure));

  // Only a good run makes up for a late or an overdue one, whatever `max_failed_runs` allows.
  if (!verdict.good && agent.holding.HasAny({Reason::kRunOverdue, Reason::kHeartbeatStale}))
    agent.holding.Set(Reason::kFailed, true);
  const auto hangs = [&](const Run& run) { return IsGivenUp(agent, run, at); };
  agent.holding.Set(Reason::kRunOverdue, std::ranges::any_of(work.runs, hangs));

  work.run_spacing = std::max(at - agent.heard_at.value_or(at), Duration{});
  work.exit_code = beat.exit_code;
  work.values = beat.values;
}

}  // namespace

bool RepeatsOpenRun(const Agent& agent, const Heartbeat& beat, Time at) {
  if (beat.type != BeatType::kRunStarted) return false;
  const auto run = FindRun(agent.work->runs, beat);
  return run != agent.work->runs.end() && !run->doubtful && !IsGivenUp(agent, *run, at);
}

bool IsOfOpenRun(const Agent& agent, const Heartbeat& beat) {
  return !beat.run_id.empty() && FindRun(agent.work->runs, beat) != agent.work->runs.end();
}

bool OpenOrRenewRun(Agent& agent, const Heartbeat& beat, const Clock& clock, const Gaps& gaps,
                    Time at) {
  if (beat.type != BeatType::kRunStarted && beat.run_id.empty()) return false;
  Work& work = agent.work.Edit();
  std::vector<Run>& runs = work.runs;
  if (beat.type != BeatType::kRunStarted) {
    const auto run = FindRun(runs, beat);
    return run != runs.end() && std::exchange(run->renewed, at) != at;
  }
  if (RepeatsOpenRun(agent, beat, at) || runs.size() == kMaxRuns) return false;
  std::erase_if(runs, [](const Run& run) { return run.doubtful; });
  runs.push_back({beat.run_id, at, at, MayBeOvertaken(agent, beat, at), ++work.run_reports,
                  beat.instance, beat.via,
                  agent.IsPaused() && !agent.interruptions->manual_resume});
  NoteRunner(agent, beat.instance, work.run_reports, clock, at);
  if (!runs.back().doubtful) CountStart(agent, gaps, at);
  return true;
}

void LoseRuns(Agent& agent, const Clock& clock, std::vector<EndedRun>& ended,
              absl::FunctionRef<bool(const Run&)> is_lost) {
  std::erase_if(agent.work.Edit().runs, [&](const Run& run) {
    if (!is_lost(run)) return false;
    if (run.doubtful) return true;
    EndedRun& lost = ended.emplace_back();
    lost.started = clock.ToWall(run.started);
    lost.slot = SlotOf(*agent.settings, clock.ToWall(run.started));
    lost.outcome = RunOutcome::kLost;
    lost.id = run.id;
    lost.start_report = run.report;
    lost.instance = run.instance;
    lost.start_via = run.via;
    MeetSlot(agent, run.started);
    return true;
  });
}

bool FinishRun(Agent& agent, const Heartbeat& beat, const Clock& clock, const Gaps& gaps, Time at,
               std::vector<EndedRun>& ended) {
  const Settings& settings = *agent.settings;
  Work& work = agent.work.Edit();
  const std::optional<Run> run = TakeRun(work.runs, beat);
  const Time began = run ? run->started : at;
  std::optional<Duration> took;
  if (run && run->id == beat.run_id) {
    work.run_duration = std::max(at - began, Duration{});
    took = LongestItTook(settings, *run, gaps, at);
  }
  const RunVerdict verdict = JudgeRun(settings, beat, took);
  if (verdict.good && took) work.lengths.AddGoodRun(at - began, at);
  const Time began_for =
      run ? began : (beat.run_id.empty() ? LoneRunBegan : UnheardStartAt)(agent, clock, at);
  const std::optional<Time> slot = SlotOf(settings, clock.ToWall(began_for));
  NoteRunBegan(began_for, agent, clock, ended);
  NoteRunner(agent, beat.instance, ++work.run_reports, clock, at);

  const auto is_of_same_slot = [&](const Run& other) {
    return slot ? SlotOf(settings, clock.ToWall(other.started)) == slot
                : HasLearned(agent) && MayBeRetry(agent, other.started, began, clock);
  };
  // Another run that was heard after this one began is concurrent, not lost. Reports that waited
  // out a gap come in any order, so a finish with no start may predate a start since the gap.
  const bool waited = !run && gaps.AnyAfter(at - kTimeToRetry);
  LoseRuns(agent, clock, ended, [&](const Run& other) {
    const bool in_order = !waited || gaps.AnyAfter(other.started);
    return Supersedes(work, beat.instance, other.instance, other.report) &&
           (IsGivenUp(agent, other, at) ||
            (verdict.good && in_order && other.renewed <= began && is_of_same_slot(other)));
  });
  ended.push_back({.slot = slot,
                   .started = run ? std::optional(clock.ToWall(began)) : std::nullopt,
                   .ended = clock.ToWall(at),
                   .outcome = verdict.good ? RunOutcome::kSucceeded : RunOutcome::kFailed,
                   .exit_code = beat.exit_code,
                   .broken_rule = verdict.broken_rule,
                   .values = beat.values,
                   .output = beat.output,
                   .id = beat.run_id,
                   .start_report = run ? run->report : 0,
                   .end_report = work.run_reports,
                   .instance = beat.instance,
                   .message = beat.message,
                   .start_via = run ? run->via : Via(),
                   .end_via = beat.via});

  RememberFinish(agent, beat, gaps, at).startless = !run;
  if (!run || run->doubtful) CountStart(agent, gaps, at);
  CountFinish(agent, verdict.good, gaps, at);
  NoteEnd(agent, beat, verdict, at);
  return verdict.good;
}

void RenewOrLoseRuns(Agent& agent, const Clock& clock, Time now, std::vector<EndedRun>& ended) {
  LoseRuns(agent, clock, ended, [&](const Run& run) {
    return !run.in_pause && (agent.AwaitsFirstReport() || now - run.renewed >= agent.MaxRuntime());
  });
  for (Run& run : agent.work.Edit().runs) {
    if (!std::exchange(run.in_pause, false)) run.renewed = now;
  }
}

TimedUpdate DropDoubtfulRun(Agent& agent, Time now) {
  const auto run = std::ranges::find_if(agent.work->runs, &Run::doubtful);
  if (run == agent.work->runs.end()) return {};
  const Time until = run->renewed + agent.MaxRuntime();
  if (now < until) return {false, until};
  agent.work.Edit().runs.erase(run);
  return {true, kNever};
}

Time OverdueAt(const Agent& agent, const Run& run, const Gaps& gaps) {
  return Deadline({run.renewed, run.renewed + agent.MaxRuntime()}, gaps);
}

std::optional<Time> CatchingUpUntil(const Agent& agent, const Gaps& gaps) {
  if (agent.holding != Reasons{Reason::kHeartbeatStale} || agent.work->runs.empty())
    return std::nullopt;
  return OverdueAt(agent, std::ranges::min(agent.work->runs, {}, &Run::renewed), gaps);
}

}  // namespace heartwatch
