#include "evaluator/policy/absorb.h"

#include <algorithm>

#include "evaluator/policy/failed_runs.h"
#include "evaluator/policy/instances.h"
#include "evaluator/policy/learned.h"
#include "evaluator/policy/meaning.h"
#include "evaluator/policy/missed.h"
#include "evaluator/policy/processes.h"
#include "evaluator/policy/repeats.h"
#include "evaluator/policy/runs.h"
#include "evaluator/policy/schedule.h"
#include "evaluator/policy/verdict.h"

namespace heartwatch {
namespace {

class Absorber {
 public:
  Absorber(Agent& agent, const Heartbeat& beat, const Clock& clock, const Gaps& gaps, Time at,
           std::vector<EndedRun>& ended, std::span<const Agent* const> causes)
      : agent_(agent),
        beat_(beat),
        clock_(clock),
        gaps_(gaps),
        at_(at),
        ended_(ended),
        causes_(causes) {}

  bool Apply(Time now) {
    if (Is(BeatType::kLog)) return false;
    // An agent that is down as degraded or stuck is not waking: idleness would have ended those
    // reasons.
    const bool waking = !agent_.heard_at || ((IsIdle(agent_, at_) || IsBackWithNoNews()) &&
                                             !agent_.holding.Has(Reason::kDegradedTooLong) &&
                                             !agent_.holding.Has(Reason::kNoProgress));
    Instance* instance = nullptr;
    if (IsRepeatedRunReport()) {
      if (Is(BeatType::kRunFinished) && beat_.run_id.empty()) ExpectFinishAgain(agent_, false);
    } else {
      if (agent_.replicas && (!agent_.heard_at || IsIdle(agent_, at_))) {
        Set(agent_.replicas.Edit().short_since, std::nullopt);
      }
      changed_ |= NoteProcess(agent_, beat_, gaps_, at_);
      NoteRun();
      instance = NoteCondition(waking);
      if (Is(BeatType::kHeartbeat) && !ends_run_ && beat_.status != Health::kFailed)
        changed_ |= ClearImpliedFailures(agent_, beat_.instance);
      NoteProgress(waking);
      Set(agent_.spooled, beat_.spooled_at.has_value());
      Set(agent_.from_alertmanager, beat_.from_alertmanager);
    }
    if (IsSignOfLife()) {
      agent_.heard_at = std::max(agent_.heard_at.value_or(at_), at_);
      changed_ |= agent_.interruptions.Set(&Interruptions::unheard_since_pause, false);
    }
    if (beat_.snooze) {
      changed_ |= agent_.interruptions.Set(&Interruptions::snoozed_until, at_ + *beat_.snooze);
    } else if (IsSignOfLife()) {
      changed_ |= agent_.interruptions.Set(&Interruptions::snoozed_until, std::nullopt);
    }
    Reschedule(agent_, clock_);
    // Only a report ends a silence, and a packet file may be too old to count as one.
    if ((IsSignOfLife() || beat_.snooze) && now < agent_.deadline) EndSilence();
    if (instance != nullptr) instance->due = std::max(agent_.due, instance->heard);
    return changed_;
  }

 private:
  template <class Field, class Value>
  void Set(Field& field, const Value& value) {
    if (field == value) return;
    field = value;
    changed_ = true;
  }

  [[nodiscard]] bool Is(BeatType type) const { return beat_.type == type; }

  [[nodiscard]] bool IsSignOfLife() const {
    if (stands_for_start_) return true;
    return !Is(BeatType::kRunStarted) && !(Is(BeatType::kStopped) && !agent_.settings->MayIdle());
  }

  // When a dead agent's first instance returns, the agent is still short of instances, so it stays
  // down. A gap since its death earns it no new allowance.
  void EndSilence() {
    if (agent_.holding.Has(Reason::kHeartbeatStale) && agent_.replicas->short_since)
      agent_.holding.Set(Reason::kTooFewInstances, true);
    agent_.holding.Set(Reason::kHeartbeatStale, false);
    agent_.holding.Set(Reason::kIdleTooLong, false);
  }

  // Whether the agent has been unheard for a while, and this report is a bare start or stop that
  // says nothing of its health.
  [[nodiscard]] bool IsBackWithNoNews() const {
    return (Is(BeatType::kStarted) || Is(BeatType::kStopped)) && !beat_.status &&
           !beat_.last_success && (at_ >= agent_.deadline || gaps_.AnyAfter(agent_.SilentSince()));
  }

  [[nodiscard]] bool IsRepeatedRunReport() const {
    return (!beat_.run_id.empty() && RepeatsOpenRun(agent_, beat_, at_)) ||
           RepeatsFinishedRun(agent_, beat_, clock_, gaps_, at_);
  }

  // Returns the instance that reported, unless it has stopped or the agent has none.
  Instance* NoteCondition(bool waking) {
    const bool leaves = Is(BeatType::kStopped);
    Instance* instance = nullptr;
    if (beat_.instance.empty() && agent_.replicas->instances.empty()) {
      NoteHealth(agent_, waking);
    } else {
      instance = &InstanceNamed(agent_, beat_.instance);
      changed_ |= leaves || instance->heard == Time() || gaps_.AnyAfter(instance->heard);
      instance->heard = std::max(instance->heard, at_);
      NoteHealth(*instance, waking);
      if (changed_) RollUpInstances(agent_);
      if (leaves) RetireInstance(agent_, beat_.instance, at_);
      if (!beat_.version.empty()) Set(agent_.version, beat_.version);
    }
    // Archiving an ephemeral agent at each crash would hide its crashloop.
    const bool crashed = agent_.settings->kind == Kind::kEphemeral && IsCrash(beat_) && !ends_run_;
    Set(agent_.stopped, leaves && agent_.replicas->instances.empty() && !crashed);
    return leaves ? nullptr : instance;
  }

  void NoteRun() {
    if (ends_run_) {
      good_run_ = FinishRun(agent_, beat_, clock_, gaps_, at_, ended_);
      changed_ = true;
      return LearnFromEnd();
    }
    changed_ |= OpenOrRenewRun(agent_, beat_, clock_, gaps_, at_);
    // A job may report with heartbeats alone, each of which stands for a run.
    if ((agent_.IsJob() || agent_.work) && IsSignOfLife() && !IsOfOpenRun(agent_, beat_))
      NoteRunBegan(LoneRunBegan(agent_, clock_, at_), agent_, clock_, ended_);
    if (IsSignOfLife() && agent_.work->runs.empty()) LearnFrom({at_, {}});
  }

  // Teaches the rhythm the run that has just ended. Earlier runs that hang or were killed count
  // too, since they did start.
  void LearnFromEnd() {
    const std::optional<Time> started = ended_.back().started;
    const Time began = started ? clock_.FromWall(*started) : at_;
    std::vector<Time> unfinished;
    for (const EndedRun& run : ended_) {
      if (run.outcome == RunOutcome::kLost)
        unfinished.push_back(clock_.FromWall(run.started.value_or(Time())));
    }
    for (const Run& run : agent_.work->runs) unfinished.push_back(run.started);
    std::ranges::sort(unfinished);
    for (const Time start : unfinished) {
      if (start < began) LearnFrom({start, {}});
    }
    LearnFrom({began, started ? std::optional(at_) : std::nullopt});
  }

  // A job with a schedule learns a rhythm too, so that DriftOf can compare the two.
  void LearnFrom(const learning::Arrival& run) {
    const bool learns = agent_.settings->Learns();
    if (!learns && !agent_.IsJob() && !ends_run_) return;
    NoteArrival(agent_, run, causes_, clock_, gaps_);
    changed_ |= learns;
  }

  // `failed` on a finish describes the run, not the agent. A good run makes a job healthy, since a
  // job may never send a heartbeat that says so.
  [[nodiscard]] Health StatusAfter(Health before) const {
    if (Is(BeatType::kRunFinished) && beat_.status == Health::kFailed) return before;
    const bool well = Is(BeatType::kHeartbeat) || (good_run_ && agent_.IsJob());
    return beat_.status.value_or(well ? Health::kHealthy : before);
  }

  // `record` is the agent or one of its instances.
  void NoteHealth(auto& record, bool waking) {
    const bool gives_verdict = beat_.status || Is(BeatType::kHeartbeat);
    const Health status = StatusAfter(record.status);
    if (status == Health::kDegraded && (waking || record.status != status)) {
      changed_ |= record.symptoms.Set(&Symptoms::degraded_since, at_);
    }
    Set(record.status, status);

    // Booting or starting a run may raise the count, but never clears it.
    const bool ended_work = Is(BeatType::kRunFinished) && beat_.consecutive_failures;
    if (gives_verdict || ended_work || beat_.consecutive_failures > record.consecutive_failures) {
      Set(record.consecutive_failures, beat_.consecutive_failures);
    }
    if (gives_verdict || Is(BeatType::kRunFinished) || !beat_.message.empty()) {
      changed_ |= record.symptoms.Set(&Symptoms::message, beat_.message);
    }
    Set(record.busy, beat_.busy);
    if (!beat_.version.empty()) Set(record.version, beat_.version);
  }

  void NoteProgress(bool waking) {
    std::optional<Time> success = beat_.last_success;
    if (!success && good_run_) success = clock_.ToWall(at_);
    if (waking || (success && success != agent_.last_success)) {
      agent_.progress_at = at_;
      agent_.holding.Set(Reason::kNoProgress, false);
    }
    if (success) agent_.last_success = success;
  }

  Agent& agent_;
  const Heartbeat& beat_;
  const Clock& clock_;
  const Gaps& gaps_;
  Time at_;
  std::vector<EndedRun>& ended_;
  std::span<const Agent* const> causes_;
  const bool ends_run_ = EndsRun(beat_, agent_);
  const bool stands_for_start_ = !ends_run_ && RevealsLostStart(agent_, beat_, gaps_, at_);
  bool good_run_ = false;
  bool changed_ = false;
};

}  // namespace

bool Absorb(Agent& agent, const Heartbeat& beat, const Clock& clock, const Gaps& gaps, Time now,
            std::vector<EndedRun>& ended, std::span<const Agent* const> causes) {
  const Time at = beat.spooled_at ? std::min(clock.FromWall(*beat.spooled_at), now) : now;
  return Absorber(agent, beat, clock, gaps, at, ended, causes).Apply(now);
}

}  // namespace heartwatch
