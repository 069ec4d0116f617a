#include "tests/simulation/service.h"

namespace heartwatch::simulation {

Service::Service(Stage& stage, const Profile& profile)
    : stage_(stage), world_(stage.world), profile_(profile), version_(world_.OneIn(3) ? 0 : 1) {
  if (!profile.AlwaysOn()) return;
  for (size_t slot = 0; slot < profile.replicas; ++slot) Start(slot, true, false);
}

void Service::Start(size_t slot, bool new_pod, bool announced) {
  ++serial_;
  if (new_pod) {
    names_[slot] = profile_.identity == Identity::kPodName ? fmt::format("pod{}", serial_)
                                                           : fmt::format("member{}", slot);
  }
  Heartbeat beat;
  beat.agent_id = profile_.id;
  if (version_ > 0) beat.version = fmt::format("v{}", version_);
  if (profile_.identity == Identity::kBootId) beat.boot_id = fmt::format("boot{}", serial_);
  if (profile_.identity > Identity::kBootId) beat.instance = names_[slot];
  beat.consecutive_failures = 0;
  processes_.insert_or_assign(slot, Process(stage_, profile_, beat, announced));
}

void Service::End(size_t slot, bool politely, std::optional<int64_t> exit_code) {
  if (politely)
    processes_.at(slot).Stop(exit_code, [this](bool heard) { exit_unheard_ |= !heard; });
  processes_.erase(slot);
}

// Processes with only a boot id, which come or go unheard, may seem to have followed one another.
void Service::AllowForGaps(Duration since) {
  if (profile_.identity != Identity::kBootId || profile_.replicas == 1 ||
      !stage_.record.Unheard(profile_).Touch({since, world_.elapsed}))
    return;
  Failure& seeming = stage_.Break(profile_.id, "crashloop", 0s);
  seeming.span = {since, world_.elapsed};
  seeming.linger += profile_.Threshold() + kCrashloopWindow;
  seeming.ambiguous = true;
}

// Replaces each replica in turn. In a surge the new one runs beside the old for a while.
Story Service::Roll() {
  const bool surges = profile_.identity != Identity::kStableName && world_.OneIn(2);
  const bool politely = world_.OneIn(2);
  world_.Note(profile_.id, surges ? "surging" : "rolling");
  for (size_t slot = 0; slot < profile_.replicas; ++slot) {
    Process old = std::move(processes_.extract(slot).mapped());
    if (surges) {
      Start(slot);
      co_await world_.Sleep(5s, 90s);
    }
    if (politely) old.Stop(0);
    std::optional(std::move(old)).reset();
    co_await world_.Sleep(6s, 30s);
    if (!surges) Start(slot);
    co_await world_.Sleep(6s, 1min);
  }
}

// A third generation with nothing to tell it from the others would look like a crashloop.
Story Service::Deploy() {
  const Duration began = world_.elapsed;
  const bool versioned = version_ > 0 && !world_.OneIn(4);
  world_.Note(profile_.id, versioned ? "deploy with a version" : "deploy without a version");
  for (size_t left = 1 + world_.Below(versioned ? 4 : kCrashloopStarts - 1); left > 0; --left) {
    if (versioned) ++version_;
    co_await Roll();
    co_await world_.Sleep(30s, 5min);
  }
  if (!versioned) AllowForGaps(began);
}

Story Service::Restart() {
  const size_t slot = world_.Below(profile_.replicas);
  End(slot, false);
  co_await world_.Sleep(1s, 30s);
  Start(slot, false);
}

Story Service::ScaleOut() {
  const Duration began = world_.elapsed;
  const size_t most = profile_.replicas + 1 + world_.Below(6);
  for (size_t slot = profile_.replicas; slot < most; ++slot) {
    Start(slot);
    co_await world_.Sleep(0s, 20s);
  }
  co_await world_.Sleep(2min, 40min);
  const bool politely = world_.OneIn(2);
  for (size_t slot = profile_.replicas; slot < most; ++slot) End(slot, politely, 0);
  AllowForGaps(began);
}

// From zero and back, several times, and some of the lives are short.
Story Service::Work() {
  const Duration began = world_.elapsed;
  exit_unheard_ = false;
  for (size_t left = 1 + world_.Below(6); left > 0 && !exit_unheard_; --left) {
    const size_t count = 1 + world_.Below(profile_.replicas);
    for (size_t slot = 0; slot < count; ++slot) {
      Start(slot);
      co_await world_.Sleep(0s, 10s);
    }
    co_await world_.Sleep(world_.Spread(20s, 15min));
    for (size_t slot = 0; slot < count; ++slot) End(slot, true, 0);
    // Clean exits that nobody heard would look like crashes, so it goes on only if they were.
    co_await world_.Sleep(Stage::kRetryFor + 10s, 6min);
  }
  AllowForGaps(began);
}

Story Service::Hiccup() {
  const size_t slot = world_.Below(profile_.replicas);
  Heartbeat& beat = processes_.at(slot).Change();
  beat.status = Health::kDegraded;
  beat.consecutive_failures = kMaxFailures;
  co_await world_.Sleep(1min, kMaxDegraded / 2);
  Heal(slot);
}

// A dead gateway mostly takes the way out with it. Sometimes only its own reporter has died.
Story Service::Die() {
  if (profile_.role == Role::kGateway) co_await stage_.AimAtSlot(profile_);
  for (size_t slot = 0; slot < profile_.replicas; ++slot) End(slot, false);

  Failure& failure = stage_.Break(profile_.id, "heartbeat-stale", profile_.Threshold() + Doubt());
  failure.blocks = profile_.role == Role::kGateway && !world_.OneIn(4);
  if (failure.blocks) {
    world_.Note(profile_.id, "dead gateway");
    stage_.blocked.push_back(&profile_);
  }
  co_await world_.Sleep(failure.blocks ? 2min : 10min,
                        failure.blocks && world_.OneIn(2) ? 170min : 50min);
  std::erase(stage_.blocked, &profile_);
  stage_.Mend(failure);
  for (size_t slot = 0; slot < profile_.replicas; ++slot) {
    Start(slot, true, profile_.identity != Identity::kNone || slot == 0);
  }
}

Story Service::Crashloop() {
  const size_t slot = world_.Below(profile_.replicas);
  const Duration period = world_.Between(20s, 150s);
  const bool politely = world_.OneIn(3);
  Start(slot, !profile_.AlwaysOn());
  // That the last of them has died, too, may show only when it has missed its heartbeats.
  const Duration in_doubt =
      profile_.identity == Identity::kBootId ? profile_.Threshold() : profile_.interval;
  Failure& failure =
      stage_.Break(profile_.id, "crashloop", (kCrashloopStarts - 1) * period + in_doubt + Doubt());
  if (!profile_.AlwaysOn()) failure.patience += period;  // Its first start is no restart.
  failure.cadence = period;
  failure.linger += kCrashloopWindow;
  for (const Duration end = world_.elapsed + world_.Between(10min, 40min); world_.elapsed < end;) {
    const Duration life = world_.Between(6s, period / 2);
    co_await world_.Sleep(life);
    End(slot, politely, 1);
    co_await world_.Sleep(period - life);
    Start(slot, false);
  }
  stage_.Mend(failure);
  if (profile_.AlwaysOn()) co_return;
  co_await world_.Sleep(10min);
  End(slot, true, 0);
}

// It stays broken until it is next woken.
Story Service::LoseWork() {
  Start(0);
  processes_.at(0).Change().busy = true;
  const Duration busy_since = world_.elapsed;
  co_await world_.Sleep(3min, 15min);
  Failure& failure = stage_.Break(profile_.id, "failed", Stage::kRetryFor);
  failure.ambiguous = stage_.record.Unheard(profile_).Touch({busy_since, busy_since + 3min});
  processes_.at(0).Stop(137, [&failure, this](bool answered) {
    if (!answered)
      std::tie(failure.symptom, failure.patience) =
          std::pair("heartbeat-stale", profile_.Threshold());
  });
  processes_.erase(0);
  co_await world_.Sleep(kCrashloopWindow, 50min);
  Start(0);
  stage_.Mend(failure);
  // It goes back to sleep only once its failure must be over.
  failure.linger += profile_.Threshold();
  while (world_.elapsed < stage_.record.Apparent(failure).ended) co_await world_.Sleep(3min);
  End(0, true, 0);
}

// Down to the minimum, which is no failure, and then one more.
Story Service::LoseReplicas() {
  const size_t last = profile_.min_instances - 1;
  for (size_t slot = last + 1; slot < profile_.replicas; ++slot) End(slot, false);
  co_await world_.Sleep(1min, 15min);
  End(last, world_.OneIn(3));
  Failure& failure = stage_.Break(profile_.id, "too-few-instances", profile_.Threshold());
  co_await world_.Sleep(10min, 40min);
  stage_.Mend(failure);
  for (size_t slot = last; slot < profile_.replicas; ++slot) Start(slot);
}

Failure& Service::Report(size_t slot, Health health) {
  processes_.at(slot).Change().status = health;
  Failure& failure = health == Health::kFailed
                         ? stage_.Break(profile_.id, "failed", 0s)
                         : stage_.Break(profile_.id, "degraded-too-long", kMaxDegraded);
  failure.patience += failure.cadence;
  return failure;
}

void Service::Heal(size_t slot) {
  Heartbeat& beat = processes_.at(slot).Change();
  beat.status.reset();
  beat.consecutive_failures = 0;
  processes_.at(slot).Stall(false);
}

// One process says that something is wrong, beside others that may be well.
Story Service::Ail() {
  const size_t slot = world_.Below(profile_.replicas);
  const size_t ailment = world_.Below(profile_.replicas == 1 ? 4 : 3);
  Failure* failure = nullptr;
  if (ailment < 2) {
    failure = &Report(slot, ailment == 0 ? Health::kFailed : Health::kDegraded);
  } else if (ailment == 2) {
    processes_.at(slot).Change().consecutive_failures = kMaxFailures + 1;
    failure = &stage_.Break(profile_.id, "consecutive-failures", 2 * kBeatEvery);
  } else {
    processes_.at(slot).Stall(true);
    failure = &stage_.Break(profile_.id, "no-progress", kMaxSuccessAge + kBeatEvery);
  }
  co_await world_.Sleep(15min, 50min);
  Heal(slot);
  stage_.Mend(*failure);
}

// Each success comes just in time.
Story Service::SucceedRarely() {
  for (int successes = 0; successes < 4; ++successes) {
    processes_.at(0).Stall(true);
    co_await world_.Sleep(kMaxSuccessAge - 4 * kBeatEvery);
    processes_.at(0).Stall(false);
    co_await world_.Sleep(kBeatEvery);
  }
}

// Degraded, then failed, then silent.
Story Service::Worsen() {
  Failure& degraded = Report(0, Health::kDegraded);
  co_await world_.Sleep(12min, 25min);
  stage_.Mend(degraded);
  Failure& failed = Report(0, Health::kFailed);
  failed.news = News::kToAll;
  co_await world_.Sleep(5min, 20min);
  stage_.Mend(failed);
  const size_t death = stage_.record.failures.size();
  co_await Die();
  stage_.record.failures[death].news = News::kToAll;
  // Until a heartbeat says otherwise, the last word stands.
  for (Failure* earlier : {&degraded, &failed})
    earlier->linger += world_.elapsed - earlier->span.ended;
}

// Fails on and off, and may then stay down.
Story Service::Flap() {
  constexpr Duration kSpell = 3min;
  Failure& flapping = Report(0, Health::kFailed);
  flapping.intermittent = true;
  flapping.cadence += kSpell;
  for (size_t left = 3 + world_.Below(5); left > 0; --left) {
    processes_.at(0).Change().status = Health::kFailed;
    co_await world_.Sleep(kSpell);
    Heal(0);
    co_await world_.Sleep(kSpell);
  }
  stage_.Mend(flapping);
  if (world_.OneIn(2)) co_return;
  Failure& lasting = Report(0, Health::kFailed);
  lasting.news = News::kToAnyone;
  lasting.patience = 20min;  // It takes a while to tell this from one more spell.
  co_await world_.Sleep(30min, 55min);
  Heal(0);
  stage_.Mend(lasting);
}

}  // namespace heartwatch::simulation
