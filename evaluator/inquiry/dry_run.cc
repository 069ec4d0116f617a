#include "evaluator/inquiry/dry_run.h"

namespace heartwatch {

DryRun::DryRun(std::shared_ptr<const Config> config, Changes start, Time wall,
               std::function<void(const Event&)> on_event, Courier courier)
    : core_(std::move(config), std::move(start), wall, {std::move(on_event), {}, {}}),
      courier_(std::move(courier)),
      now_(core_.clock().now()) {}

bool DryRun::Step(Time end) {
  // Only messages wait for the store. Other changes are taken only so that they do not pile up.
  constexpr int64_t kStepsBetweenWrites = 50'000;
  while (const std::optional<Command> command = core_.TakeCommand(now_))
    core_.FinishCommand(*command, {true, "simulated", ""}, now_);
  if (core_.outbox().changed() > 0 || ++steps_ % kStepsBetweenWrites == 0)
    core_.Stored(core_.TakeChanges(now_, false));

  const Time timer = core_.NextTimer();
  const Time next = std::min(timer, core_.NextDelivery());
  now_ = std::max(now_, std::min(next, end));
  if (next > now_) return false;
  if (timer <= now_) {
    core_.FireTimers(now_);
    return true;
  }
  for (const Delivery& delivery : core_.TakeDeliveries(now_)) {
    // Each new ticket gets a handle of its own, as it would from a real tracker.
    core_.FinishDelivery(
        delivery, {courier_(delivery, now_), "simulated", 0s, std::to_string(delivery.first().id)},
        now_);
  }
  return true;
}

void DryRun::BeAway(Time until) {
  if (until < now_) return;
  core_.NotListening(now_, until);
  now_ = until;
}

}  // namespace heartwatch
