#include "tests/simulation/process.h"

namespace heartwatch::simulation {

Process::Process(Stage& stage, const Profile& profile, Heartbeat beat, bool announced)
    : state_(std::make_shared<State>(State{stage, profile, std::move(beat)})) {
  Change();
  if (announced) {
    const std::weak_ptr weak(state_);
    stage.Insist(
        profile, Announcement(BeatType::kStarted),
        [weak](bool answered) {
          if (const auto state = weak.lock()) state->known = answered;
        },
        [weak] { return !weak.expired(); });
  }
  BeatAfter(stage.world.Between(1s, kBeatEvery), state_);
}

void Process::Stop(std::optional<int64_t> exit_code, std::function<void(bool)> then) {
  Heartbeat last = Announcement(BeatType::kStopped);
  last.busy = false;
  if (state_->profile.role == Role::kPods) last.status = state_->beat.status;
  last.exit_code = exit_code;
  state_->stage.Insist(state_->profile, last, std::move(then));
  state_.reset();
}

// A lone process numbers what it says, so that the disk can tell whether any of it was lost.
Heartbeat& Process::Change() {
  if (state_->profile.replicas == 1) {
    state_->beat.message = std::to_string(state_->stage.world.elapsed.count());
  }
  return state_->beat;
}

Heartbeat Process::Announcement(BeatType type) const {
  Heartbeat beat = state_->beat;
  beat.type = type;
  beat.status.reset();
  beat.timestamp = Timestamp{World::kStart + state_->stage.world.elapsed};
  return beat;
}

void Process::BeatAfter(Duration delay, const std::shared_ptr<State>& state) {
  state->stage.world.After(delay, [weak = std::weak_ptr(state)] {
    if (const auto alive = weak.lock()) Beat(alive);
  });
}

// Never two mishaps in a row: a longer silence would be a failure.
void Process::Beat(const std::shared_ptr<State>& state) {
  World& world = state->stage.world;
  if (!state->stalled) state->beat.last_success = World::kStart + world.elapsed;
  const auto send_later = [&](std::string_view mishap) {
    world.Count(mishap);
    world.After(world.Between(1s, Stage::kLongestDelay), [weak = std::weak_ptr(state)] {
      if (const auto alive = weak.lock()) alive->stage.Send(alive->profile, alive->beat);
    });
  };

  const size_t luck = std::exchange(state->heard, false) ? world.Below(40) : SIZE_MAX;
  if (luck == 0) world.Count("lost heartbeat");
  if (luck == 1) send_later("delayed heartbeat");
  if (luck == 2) send_later("repeated heartbeat");
  if (luck >= 2) state->heard = state->stage.Send(state->profile, state->beat);
  BeatAfter(world.Between(state->profile.beats_every - 2s, state->profile.beats_every), state);
}

}  // namespace heartwatch::simulation
