#include "exporter/kubernetes/watched_object.h"

#include "exporter/runtime/log.h"

namespace heartwatch::kubernetes {
namespace {

// How soon the watcher learns of a reload, or of an agent that a person has archived.
constexpr Duration kRefreshEvery = 5min;
constexpr Duration kRetryRefusedAfter = 30s;

}  // namespace

absl::Status WatchedObject::Update(const Object& object, Plan plan, const Context& context) {
  if (plan.problems != plan_.problems || due_ == SteadyTime()) {
    for (const std::string& problem : plan.problems) LogWarning("{}: {}", object.Key(), problem);
  }
  plan_ = std::move(plan);
  const SteadyTime began = SteadyClock::now();
  due_ = began + kRetryRefusedAfter;
  // With no replica ready, the report depends on the agent's current threshold and health.
  const bool none_ready = object.wanted > 0 && object.ready == 0;
  absl::Status status = none_ready || began >= refresh_at_ ? Refresh(context) : absl::OkStatus();
  if (status.ok() && !plan_.adopted) status = Declare(object, context);
  if (status.ok() && !reporter_) status = Begin(object, context);
  if (!status.ok()) {
    refresh_at_ = due_;
    return status;
  }

  const Time now = WallNow();
  Reports reports = reporter_->Report(object, context.cluster, state_, now);
  for (Json& packet : reports.packets) context.server.Queue(plan_.agent, std::move(packet));
  due_ = std::min(refresh_at_, began + (std::min(reports.again, now + kRefreshEvery) - now));
  const bool scheduled = object.resource == Resource::kCronJob;
  patience_ = scheduled ? std::min(state_.grace, state_.max_runtime) : state_.interval;
  return plan_.adopted ? absl::OkStatus() : FollowNodes(object, context);
}

// Declares the dead nodes as parents, which also tells the next watcher that the agent is silent.
absl::Status WatchedObject::FollowNodes(const Object& object, const Context& context) {
  std::vector<std::string> nodes = context.nodes.NodesOf(object.Key());
  for (std::string& node : nodes) node = AgentOfNode(node, context.options);
  return std::exchange(nodes_, nodes) == nodes ? absl::OkStatus() : Declare(object, context);
}

absl::Status WatchedObject::Refresh(const Context& context) {
  absl::StatusOr<AgentState> state = context.server.Get(plan_.agent);
  if (!state.ok()) return state.status();
  const bool ours = !plan_.adopted;
  if (ours && state->declared_by == Source::kFile && state_.declared_by != Source::kFile) {
    LogWarning(
        "{}: the file declares it, so its schedule, kind and parents are the file's. With 'match' "
        "in place of 'id', the watcher would keep them right",
        plan_.agent);
  }
  if (ours && state->declared_by < Source::kApi) reporter_.reset();
  state_ = *std::move(state);
  declared_ = {};
  if (!reporter_) {
    nodes_ = state_.IsBehind(context.options.id) ? state_.parents : std::vector<std::string>();
    std::erase_if(nodes_, [&](const std::string& id) {
      return !id.starts_with(StartOfIds(Resource::kNode, context.options));
    });
  }
  if (!state_.held_paused) suspended_ = false;
  refresh_at_ = SteadyClock::now() + kRefreshEvery;
  return absl::OkStatus();
}

// The declaration marks a pause as the watcher's. So the mark is set before the pause begins, and
// removed only after it has ended.
absl::Status WatchedObject::Declare(const Object& object, const Context& context) {
  Server& server = context.server;
  const bool is_cron_job = object.resource == Resource::kCronJob;
  const bool was_suspended = suspended_.value_or(
      state_.held_paused &&
      (state_.suspended || (is_cron_job && state_.declared_by == Source::kFile)));
  if (was_suspended && !object.suspended) {
    if (absl::Status resumed = server.Do(plan_.agent, "resume"); !resumed.ok()) return resumed;
  }
  // Repeat, since the right declaration can depend on the settings that the last one led to.
  for (int round = 0; round < 3; ++round) {
    Json wanted = DeclarationOf(object, plan_, state_, context.options, nodes_);
    if (wanted == declared_) break;
    if (absl::Status put = server.Declare(plan_.agent, wanted, state_); !put.ok()) return put;
    declared_ = std::move(wanted);
  }
  if (object.suspended && !was_suspended) {
    if (absl::Status paused = server.Do(plan_.agent, "pause"); !paused.ok()) return paused;
  }
  suspended_ = object.suspended;
  return absl::OkStatus();
}

absl::Status WatchedObject::Begin(const Object& object, const Context& context) {
  if (plan_.adopted) {
    reporter_ = NewAdoptedReporter(object, state_);
  } else if (object.resource != Resource::kCronJob) {
    reporter_ = NewWorkloadReporter(state_, context.nodes, !nodes_.empty());
  } else {
    absl::StatusOr<KnownRuns> runs = context.server.RunsOf(plan_.agent);
    if (!runs.ok()) return runs.status();
    reporter_ = NewCronJobReporter(state_, *std::move(runs), context.watched_until);
  }
  return absl::OkStatus();
}

absl::Status WatchedObject::Leave(const std::string& key, const Context& context) const {
  context.nodes.Note(key, {});
  if (!plan_.adopted) return ArchiveOwn(plan_.agent, context);
  const absl::StatusOr<AgentState> state = context.server.Get(plan_.agent);
  if (!state.ok()) return state.status();
  Json withdrawal = Withdrawal(key);
  if (state->instances.contains(withdrawal["instance"])) {
    context.server.Queue(plan_.agent, std::move(withdrawal));
  }
  return absl::OkStatus();
}

absl::Status ArchiveOwn(const std::string& id, const Context& context) {
  const absl::StatusOr<AgentState> state = context.server.Get(id);
  if (!state.ok() || !state->known) return state.status();
  if (state->declared_by == Source::kFile) {
    LogWarning("{}: it is no longer watched, but the file declares it: remove it there", id);
  }
  const bool ours = state->declared_by < Source::kApi || state->IsBehind(context.options.id);
  return ours ? context.server.Archive(id) : absl::OkStatus();
}

}  // namespace heartwatch::kubernetes
