#include "tests/simulation/stage.h"

namespace heartwatch::simulation {

Failure& Stage::Break(std::string_view agent, std::string_view symptom, Duration patience) {
  world.Trace("{}: BREAKS, {}", agent, symptom);
  // Of two heartbeats in a row, one gets through.
  const Duration next_heard = 2 * ProfileOf(agent).beats_every + kLongestDelay;
  return record.failures.emplace_back(Failure{.agent = std::string(agent),
                                              .profile = &ProfileOf(agent),
                                              .symptom = symptom,
                                              .span = {world.elapsed},
                                              .patience = patience,
                                              .cadence = next_heard,
                                              .linger = next_heard});
}

World::Nap Stage::AimAtSlot(const Profile& cause) {
  std::vector<Duration> waits{0s};
  for (const Profile& job : Profiles()) {
    if (!job.IsJob() || !job.Behind(cause)) continue;
    const Duration slot = job.SlotAfter(world.elapsed + 10min, world.days_ahead);
    if (slot < std::min(world.elapsed + pace.longest_rest / 2, pace.lasts))
      waits.push_back(slot - world.elapsed - world.Between(0s, 10min));
  }
  return world.Sleep(world.OneIn(2) ? 0s : world.Pick(waits));
}

void Stage::Mend(Failure& failure) {
  world.Trace("{}: MENDED, {}", failure.agent, failure.symptom);
  failure.span.ended = world.elapsed;
}

bool Stage::Plan(std::string_view agent, Span span, bool expect_runs) {
  const auto add = [&](Core& core, Time now) {
    Silence silence;
    silence.match = agent;
    silence.starts_at = now + (span.began - world.elapsed);
    silence.excuses_runs = !expect_runs;
    return core.AddSilence(silence, span.ended - span.began, now).status();
  };
  if (!host.Operate(add)) return false;
  world.Trace("{}: work is planned from {} until {}", agent, World::Stamp(span.began),
              World::Stamp(span.ended));
  record.hushes.push_back({Hush::Kind::kSilence, std::string(agent), span, true});
  return true;
}

bool Stage::Send(const Profile& from, const Heartbeat& beat, std::function<void()> on_answer) {
  const bool passes =
      std::ranges::none_of(blocked, [&](const Profile* hop) { return from.Behind(*hop); });
  if (beat.type != BeatType::kHeartbeat && passes && host.awake()) {
    world.Trace("{} says {} {} {} {} exit={}", beat.agent_id, Name(beat.type), beat.boot_id,
                beat.instance, beat.version, beat.exit_code.value_or(-1));
  }
  return passes && host.Report(beat, std::move(on_answer));
}

void Stage::Insist(const Profile& from, const Heartbeat& beat, std::function<void(bool)> then,
                   std::function<bool()> alive, Duration left) {
  const auto answered = std::make_shared<bool>(false);
  const bool answer_lost = left == kRetryFor && world.OneIn(20);
  Send(from, beat, [=] { *answered = !answer_lost; });
  world.After(kTimeout, [=, this, &from, then = std::move(then), alive = std::move(alive)] {
    if (!*answered && left > 0s && (!alive || alive())) {
      world.Count("retried report");
      Insist(from, beat, then, alive, left - kTimeout);
    } else if (then) {
      then(*answered);
    }
  });
}

}  // namespace heartwatch::simulation
