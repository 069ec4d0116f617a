#include "tests/simulation/actor.h"

namespace heartwatch::simulation {

Actor::Actor(World& world, Host& host, size_t agent) : world_(world), host_(host), agent_(agent) {
  world.After(world.Between(0s, 5min), [this] { Act(); });
}

void Actor::Act() {
  const bool job = agent_ == kCronJob || agent_ == kTenantJob;
  if (!world_.calm && world_.OneIn(job ? 3 : 5)) {
    mood_ = world_.OneIn(3) ? Mood::kWell : static_cast<Mood>(world_.Below(8));
  }
  const Duration rest = mood_ == Mood::kDead ? 3min : job ? ActAsJob() : ActAsProcess();
  world_.After(rest, [this] { Act(); });
}

Heartbeat Actor::Beat(BeatType type) const {
  Heartbeat beat;
  beat.agent_id = kAgentIds[agent_];
  beat.type = type;
  return beat;
}

Duration Actor::ActAsProcess() {
  const bool boots = !running_ || mood_ == Mood::kCrashing;
  const bool stops = !boots && mood_ == Mood::kLeaving && !world_.calm;
  Heartbeat beat = Beat(boots   ? BeatType::kStarted
                        : stops ? BeatType::kStopped
                                : BeatType::kHeartbeat);
  running_ = !stops;
  if (boots) ++serial_;
  beat.boot_id = std::to_string(serial_);
  if (beat.type == BeatType::kHeartbeat) {
    failures_ = mood_ == Mood::kErring ? failures_ + 2 : 0;
    beat.consecutive_failures = failures_;
    if (mood_ == Mood::kFailed) beat.status = Health::kFailed;
    if (mood_ == Mood::kDegraded) beat.status = Health::kDegraded;
    if (mood_ != Mood::kStuck) last_success_ = Time(world_.elapsed);
    beat.last_success = last_success_;
    beat.busy = agent_ == kWorker && serial_ % 2 == 1;
    if (world_.OneIn(40)) beat.snooze = 8min;
  }
  Transmit(beat);
  return stops ? world_.Spread(1s, 10min) : world_.Between(60s, 170s);
}

// A crashing job leaves its run open, and an erring one renews it.
Duration Actor::ActAsJob() {
  const bool starts = !running_ || mood_ == Mood::kCrashing;
  const bool finishes = !starts && mood_ != Mood::kErring;
  Heartbeat beat = Beat(starts     ? BeatType::kRunStarted
                        : finishes ? BeatType::kRunFinished
                                   : BeatType::kHeartbeat);
  running_ = !finishes;
  if (starts) ++serial_;
  beat.run_id = std::to_string(serial_);
  if (finishes) beat.exit_code = mood_ == Mood::kFailed ? 1 : 0;
  Transmit(beat);
  if (mood_ == Mood::kCrashing) return 7min;
  return finishes ? world_.Between(3min, 5min) : world_.Between(1s, 4min);
}

void Actor::Transmit(const Heartbeat& beat) {
  const auto deliver_later = [&] {
    world_.After(world_.Spread(1s, 5min), [this, beat] { Deliver(beat, 0); });
  };
  switch (world_.calm ? -1 : static_cast<int>(world_.Below(16))) {
    case 0:
      world_.Count("lost heartbeat");
      return;
    case 1:
      world_.Count("delayed heartbeat");
      deliver_later();
      return;
    case 2:
      world_.Count("repeated heartbeat");
      deliver_later();
      break;
    default:
      break;
  }
  Deliver(beat, 2);
}

void Actor::Deliver(const Heartbeat& beat, int attempts_left) {
  if (host_.Report(beat) || attempts_left == 0) return;
  world_.Count("retried heartbeat");
  world_.After(world_.Spread(1s, 1min), [=, this] { Deliver(beat, attempts_left - 1); });
}

}  // namespace heartwatch::simulation
