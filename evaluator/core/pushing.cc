// The part of Core that keeps pushed groups.

#include "evaluator/core/core.h"
#include "evaluator/policy/pushes.h"

namespace heartwatch {
namespace {

// Whichever of a group's two times was set last must be the later, within one millisecond too.
Time LaterThan(std::optional<Time> other, Time wall) {
  return other && *other >= wall && *other < wall + 1s ? *other + 1ms : wall;
}

}  // namespace

absl::StatusOr<Core::Receipt> Core::Push(const push::Push& push, Time now) {
  const push::Group* known = groups_.Find(*push.name);
  push::Group group = known != nullptr ? *known : push::Group{.name = nullptr, .first_at = now};
  const Duration silence = known != nullptr ? now - group.heard_at : 0s;
  const bool routine = known != nullptr && silence < kOneRun;
  if (known == nullptr || silence > kSteadyPace) group.steady_since = now;
  group.name = push.name;
  group.heard_at = now;
  if (!routine) group.must_store = batch_;

  const absl::StatusOr<Pushers> pushers = PushersOf(group, now);
  if (!pushers.ok()) return pushers.status();
  const Time expires_at = ExpiryOf(group);
  absl::Status refusal = push.metrics.status();
  if (refusal.ok()) {
    push::Group taken = group;
    taken.metrics = push.replaces
                        ? *push.metrics
                        : push::Metrics::Merge(*group.metrics, group.pushed_at, *push.metrics);
    taken.pushed_at = LaterThan(group.failed_at, clock_.ToWall(now));
    refusal = groups_.Put(taken, routine, expires_at, *config_);
    if (refusal.ok()) group = std::move(taken);
  }
  if (!refusal.ok() && push.readable) {
    group.failed_at = LaterThan(group.pushed_at, clock_.ToWall(now));
    groups_.Put(group, routine, expires_at, *config_).IgnoreError();  // There may be no room.
  }
  const bool urgent = ReportPush({push, group, refusal, silence}, *pushers, now);
  const Batch must_store = std::min(urgent ? batch_ : group.must_store, LatestBatch());
  return Receipt{known == nullptr, must_store, std::move(refusal)};
}

void Core::DeleteGroup(const push::GroupName& name, bool unwatch, const std::string& by, Time now) {
  const push::Group* known = groups_.Find(name);
  const std::optional<Time> heard_at =
      known != nullptr ? std::optional(known->heard_at) : std::nullopt;
  if (unwatch) UnwatchGroup(name, heard_at, by, now);
  groups_.Remove(name);
}

absl::StatusOr<bool> Core::ImportGroup(push::Group group) {
  const push::Group* known = groups_.Find(*group.name);
  const std::optional<Time> last = std::max(group.pushed_at, group.failed_at);
  if (known != nullptr && known->pushed_at >= group.pushed_at) return false;
  group.heard_at = std::min(clock_.FromWall(last.value_or(Time())), clock_.now());
  group.first_at = group.steady_since = group.heard_at;
  const Time expires_at = ExpiryOf(group);
  const absl::Status status = groups_.Put(std::move(group), false, expires_at, *config_);
  if (!status.ok()) return status;
  return true;
}

// A group with no agent of its own goes by its job's, if that says anything of it.
Time Core::ExpiryOf(const push::Group& group) {
  const push::GroupName& name = *group.name;
  const Agent* agent = fleet_.Find(name.agent);
  const Agent* job = agent == nullptr ? fleet_.Find(name.job) : nullptr;
  if (job != nullptr && (job->settings->IsDeclared() || job->settings->expire_after)) agent = job;
  const std::optional<Duration> after =
      (agent != nullptr ? agent->settings : fleet_.SettingsFor(name.agent))->expire_after;
  return after ? group.heard_at + *after : kNever;
}

}  // namespace heartwatch
