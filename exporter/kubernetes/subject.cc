#include "exporter/kubernetes/subject.h"

#include "exporter/runtime/log.h"

namespace heartwatch::kubernetes {
namespace {

// How soon the watcher learns of a reload, or of an agent that a person has archived.
constexpr Duration kRefreshEvery = 5min;
constexpr Duration kRetryRefusedAfter = 30s;

}  // namespace

absl::Status Subject::Update(const Object& object, Plan plan, const Context& context) {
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
  Reports reports = reporter_->Report(object, context.cluster, standing_, now);
  for (Json& packet : reports.packets) context.server.Queue(plan_.agent, std::move(packet));
  due_ = std::min(refresh_at_, began + (std::min(reports.again, now + kRefreshEvery) - now));
  const bool scheduled = object.resource == Resource::kCronJob;
  patience_ = scheduled ? std::min(standing_.grace, standing_.max_runtime) : standing_.interval;
  return plan_.adopted ? absl::OkStatus() : FollowNodes(object, context);
}

// Declares the dead nodes as parents, which also tells the next watcher that the agent is silent.
absl::Status Subject::FollowNodes(const Object& object, const Context& context) {
  std::vector<std::string> nodes = context.nodes.NodesOf(object.Key());
  for (std::string& node : nodes) node = AgentOfNode(node, context.options);
  return std::exchange(nodes_, nodes) == nodes ? absl::OkStatus() : Declare(object, context);
}

absl::Status Subject::Refresh(const Context& context) {
  absl::StatusOr<Standing> standing = context.server.Get(plan_.agent);
  if (!standing.ok()) return standing.status();
  const bool ours = !plan_.adopted;
  if (ours && standing->declared_by == Source::kFile && standing_.declared_by != Source::kFile) {
    LogWarning(
        "{}: the file declares it, so its schedule, kind and parents are the file's. With 'match' "
        "in place of 'id', the watcher would keep them right",
        plan_.agent);
  }
  if (ours && standing->declared_by < Source::kApi) reporter_.reset();
  standing_ = *std::move(standing);
  declared_ = {};
  if (!reporter_) {
    nodes_ =
        standing_.IsBehind(context.options.id) ? standing_.parents : std::vector<std::string>();
    std::erase_if(nodes_, [&](const std::string& id) {
      return !id.starts_with(StartOfIds(Resource::kNode, context.options));
    });
  }
  if (!standing_.held_paused) suspended_ = false;
  refresh_at_ = SteadyClock::now() + kRefreshEvery;
  return absl::OkStatus();
}

// The declaration marks a pause as the watcher's. So the mark is set before the pause begins, and
// removed only after it has ended.
absl::Status Subject::Declare(const Object& object, const Context& context) {
  Server& server = context.server;
  const bool is_cron_job = object.resource == Resource::kCronJob;
  const bool was_suspended = suspended_.value_or(
      standing_.held_paused &&
      (standing_.suspended || (is_cron_job && standing_.declared_by == Source::kFile)));
  if (was_suspended && !object.suspended) {
    if (absl::Status resumed = server.Do(plan_.agent, "resume"); !resumed.ok()) return resumed;
  }
  // Repeat, since the right declaration can depend on the settings that the last one led to.
  for (int round = 0; round < 3; ++round) {
    Json wanted = DeclarationOf(object, plan_, standing_, context.options, nodes_);
    if (wanted == declared_) break;
    if (absl::Status put = server.Declare(plan_.agent, wanted, standing_); !put.ok()) return put;
    declared_ = std::move(wanted);
  }
  if (object.suspended && !was_suspended) {
    if (absl::Status paused = server.Do(plan_.agent, "pause"); !paused.ok()) return paused;
  }
  suspended_ = object.suspended;
  return absl::OkStatus();
}

absl::Status Subject::Begin(const Object& object, const Context& context) {
  if (plan_.adopted) {
    reporter_ = NewAdoptedReporter(object, standing_);
  } else if (object.resource != Resource::kCronJob) {
    reporter_ = NewWorkloadReporter(standing_, context.nodes, !nodes_.empty());
  } else {
    absl::StatusOr<KnownRuns> runs = context.server.RunsOf(plan_.agent);
    if (!runs.ok()) return runs.status();
    reporter_ = NewCronJobReporter(standing_, *std::move(runs), context.watched_until);
  }
  return absl::OkStatus();
}

absl::Status Subject::Leave(const std::string& key, const Context& context) const {
  context.nodes.Note(key, {});
  if (!plan_.adopted) return ArchiveOwn(plan_.agent, context);
  const absl::StatusOr<Standing> standing = context.server.Get(plan_.agent);
  if (!standing.ok()) return standing.status();
  Json withdrawal = Withdrawal(key);
  if (standing->instances.contains(withdrawal["instance"])) {
    context.server.Queue(plan_.agent, std::move(withdrawal));
  }
  return absl::OkStatus();
}

absl::Status ArchiveOwn(const std::string& id, const Context& context) {
  const absl::StatusOr<Standing> standing = context.server.Get(id);
  if (!standing.ok() || !standing->known) return standing.status();
  if (standing->declared_by == Source::kFile) {
    LogWarning("{}: it is no longer watched, but the file declares it: remove it there", id);
  }
  const bool ours = standing->declared_by < Source::kApi || standing->IsBehind(context.options.id);
  return ours ? context.server.Archive(id) : absl::OkStatus();
}

}  // namespace heartwatch::kubernetes
