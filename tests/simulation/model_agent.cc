#include "tests/simulation/model_agent.h"

namespace heartwatch::simulation {
namespace {

constexpr int64_t kMostFailures = 3;
constexpr size_t kRestartsInALoop = 3;

// Whether `limit` has passed for someone last heard at `heard`, the allowance for gaps included.
bool Passed(Time heard, Time limit, const ModelAgent::Context& context) {
  if (context.clock.now() < limit) return false;
  const Time gap = context.clock.GapAfter(heard);
  return gap == kNever ||
         context.clock.ListenedSince(gap) >= std::min(context.startup_grace, limit - heard);
}

}  // namespace

bool ModelAgent::Hear(const Heartbeat& beat, const Context& context) {
  const Time now = context.clock.now();
  const Rules& rules = context.rules;
  const Said before = said_;
  const Time progressed_before = progressed;
  if (!IsRetry(beat)) {
    HearHealth(beat, context);
    HearProcess(beat, context);
    HearRun(beat, now);
    said_.busy = beat.busy;
  }
  const bool sign_of_life = beat.type != BeatType::kRunStarted &&
                            (beat.type != BeatType::kStopped || rules.scale_to_zero);
  if (!sign_of_life) return said_ != before;

  said_.snoozed_until.reset();
  if (beat.snooze) said_.snoozed_until = now + *beat.snooze;
  const bool routine = said_ == before && said_.status == Health::kHealthy && !MustBeDown() &&
                       !rules.cron && rules.interval + rules.grace <= context.startup_grace &&
                       heard && context.clock.GapAfter(*heard) == kNever;
  heard = now;
  // Were this success lost, the one before could run out before the next heartbeat has to come.
  const bool averts_a_page = rules.progresses && progressed != progressed_before &&
                             progressed_before + kMaxSuccessAge < Deadline(context);
  if (routine && !averts_a_page) return false;
  heard_for_good = now;
  return true;
}

bool ModelAgent::IsRetry(const Heartbeat& beat) const {
  if (beat.type != BeatType::kRunStarted && beat.type != BeatType::kRunFinished) return false;
  const int64_t id = std::stoll(beat.run_id);
  return Contains(said_.finished_runs, id) ||
         (beat.type == BeatType::kRunStarted && std::ranges::count(said_.runs, id, &OpenRun::id));
}

void ModelAgent::HearHealth(const Heartbeat& beat, const Context& context) {
  const bool wakes = !heard || Idle(context, long_degraded_ || stuck_);
  const bool advanced = beat.last_success && beat.last_success != last_success;
  if (advanced || wakes) progressed = context.clock.now();
  if (advanced) last_success = beat.last_success;

  const bool unbroken = said_.status == Health::kDegraded && !wakes;
  if (beat.type == BeatType::kHeartbeat) {
    said_.status = beat.status.value_or(Health::kHealthy);
    said_.failures = beat.consecutive_failures.value_or(0);
  }
  if (said_.status == Health::kDegraded && !unbroken) said_.degraded_since = context.clock.now();
}

void ModelAgent::HearProcess(const Heartbeat& beat, const Context& context) {
  const Time now = context.clock.now();
  if (!beat.boot_id.empty() && !Contains(said_.boots, std::stoll(beat.boot_id))) {
    said_.boots.push_back(std::stoll(beat.boot_id));
    if (!context.rules.scale_to_zero || !scaled_down_) restarts_.push_back(now);
    scaled_down_ = false;
    last_start_ = now;
  }
  const bool stops = beat.type == BeatType::kStopped;
  if (stops && !said_.stopped) scaled_down_ = now - last_start_ >= 5min;
  said_.stopped = stops;
}

void ModelAgent::HearRun(const Heartbeat& beat, Time now) {
  if (beat.run_id.empty()) return;
  const int64_t id = std::stoll(beat.run_id);
  if (beat.type == BeatType::kRunStarted) said_.runs.push_back({id, now});
  for (OpenRun& run : said_.runs) {
    if (run.id == id) run.renewed = now;
  }
  if (beat.type != BeatType::kRunFinished) return;
  std::erase_if(said_.runs, [&](const OpenRun& run) {
    return run.id == id || (overdue_ && now - run.renewed >= kMaxRuntime);
  });
  said_.finished_runs.push_back(id);
  said_.run_failed = beat.exit_code != 0;
  overdue_ = false;
}

Time ModelAgent::Deadline(const Context& context) const {
  const Rules& rules = context.rules;
  if (!rules.cron) {
    return std::max(SilentSince() + rules.interval, said_.snoozed_until.value_or(kAtOnce)) +
           rules.grace;
  }
  const Duration met = context.clock.ToWall(heard ? *heard + 1min : known_since_) - Time();
  return context.clock.FromWall(Time(met - met % rules.interval)) + rules.interval + rules.grace;
}

// One that is `down` stays so through a gap, which must not pass for idleness.
bool ModelAgent::Idle(const Context& context, bool down) const {
  if (!context.rules.scale_to_zero) return false;
  const Time deadline = Deadline(context);
  return said_.stopped ||
         (down ? Passed(SilentSince(), deadline, context) : context.clock.now() >= deadline);
}

bool ModelAgent::Certain() const {
  return overdue_ || stale_ || said_.status == Health::kFailed || said_.run_failed ||
         said_.failures > kMostFailures;
}

void ModelAgent::Judge(const Context& context) {
  const Time now = context.clock.now();
  const auto overdue = [&](const OpenRun& run) {
    return Passed(run.renewed, run.renewed + kMaxRuntime, context);
  };
  overdue_ = overdue_ || std::ranges::any_of(said_.runs, overdue);

  const Time deadline = Deadline(context);
  stale_ = (!context.rules.scale_to_zero || said_.busy) && now >= deadline &&
           (stale_ ||
            (Passed(SilentSince(), deadline, context) && std::ranges::all_of(said_.runs, overdue)));

  if (restarts_.size() >= kRestartsInALoop) {
    const bool crowded = now - restarts_[restarts_.size() - kRestartsInALoop] < kCrashloopWindow;
    looping_ = crowded || (looping_ && now - restarts_.back() < kCrashloopWindow);
    maybe_looping_ = crowded || (maybe_looping_ &&
                                 context.clock.ListenedSince(restarts_.back()) < kCrashloopWindow);
  }

  const Time too_long = said_.degraded_since + kMaxDegraded;
  maybe_degraded_ =
      said_.status == Health::kDegraded && !Idle(context, long_degraded_) && now >= too_long;
  long_degraded_ = maybe_degraded_ && (long_degraded_ || Passed(SilentSince(), too_long, context));

  const Time too_old = progressed + kMaxSuccessAge;
  maybe_stuck_ = context.rules.progresses && heard && !Idle(context, stuck_) && now >= too_old;
  stuck_ = maybe_stuck_ && heard > progressed && (stuck_ || Passed(*heard, too_old, context));
}

}  // namespace heartwatch::simulation
