#include "exporter/kubernetes/watcher.h"

#include "evaluator/base/status.h"
#include "exporter/kubernetes/api_server.h"
#include "exporter/kubernetes/own_agent.h"
#include "exporter/kubernetes/watched_object.h"
#include "exporter/runtime/log.h"

namespace heartwatch::kubernetes {
namespace {

// News is gathered for this long, so that a Job and its Pods are mostly seen to change together.
constexpr Duration kTick = 100ms;
constexpr Duration kLongestShare = 100ms;
constexpr Duration kRetryAfter = 2s;
constexpr size_t kEnoughPackets = 1000;

// One thread takes turns at the cluster and at heartwatch. Whenever it may have missed something on
// either side, it forgets what it has said, and compares the two afresh.
class Watcher {
 public:
  Watcher(const Options& options, Exchange heartwatch)
      : options_(options),
        api_(options, cluster_),
        server_(std::move(heartwatch)),
        own_(options, server_) {}

  absl::Status Run() {
    while (true) {
      const bool behind = compared_ && !(changed_.empty() && due_.empty());
      api_.Follow(behind ? 5ms : kTick);
      if (SteadyClock::now() < retry_at_) {
        ForgetWhatHasGone();
        continue;
      }
      absl::Status status = TakeTurn();
      if (absl::IsAborted(status)) return status;
      if (!status.ok()) Disconnect(status);
    }
  }

 private:
  void Disconnect(const absl::Status& cause) {
    if (std::exchange(away_, Cause(cause)) != Cause(cause)) {
      LogWarning("cannot report to heartwatch, and will keep trying: {}", away_);
    }
    connected_ = compared_ = false;
    server_.DropQueue();
    own_.Forget();
    retry_at_ = SteadyClock::now() + kRetryAfter;
  }

  // Drops the changes and the Jobs of deleted objects, which would pile up while nothing is
  // reported.
  void ForgetWhatHasGone() {
    for (const std::string& key : cluster_.TakeChanged()) {
      if (api_.InSight() && cluster_.Find(key) == nullptr) cluster_.ForgetDeletedJobs(key);
    }
  }

  absl::Status TakeTurn() {
    if (!connected_) {
      if (absl::Status token = server_.CheckToken(); !token.ok()) return token;
      connected_ = true;
      own_.Hurry();
    }
    if (api_.IsCatchingUp()) return absl::OkStatus();
    compared_ &= api_.InSight() && lists_ == api_.lists();
    const bool compares = api_.InSight() && !compared_;
    const bool checks = own_.IsDue() || compares;
    absl::Status status = checks ? own_.Check(api_.identity()) : absl::OkStatus();
    if (status.ok() && compares) status = Compare();
    if (!status.ok()) return status;
    if (!compared_) {
      ForgetWhatHasGone();
      if (checks) own_.Excuse(api_.trouble());
      return server_.Flush().status();
    }

    std::vector<std::string> done;
    status = UpdateSome(done);
    if (status.ok() && (in_step_ || due_.empty())) status = ReportNodes();
    if (status.ok()) status = Flush();
    if (status.ok() && (in_step_ ? checks : due_.empty())) status = Beat();
    if (!status.ok()) return status;
    for (const std::string& key : done) cluster_.ForgetDeletedJobs(key);
    return absl::OkStatus();
  }

  // Archives the agents whose objects have gone, and makes every object due.
  absl::Status Compare() {
    watched_.clear();
    refused_.clear();
    nodes_ = {};
    watched_until_ = own_.last_beat().value_or(kNever);
    std::set<std::string> wanted;
    for (const auto& [key, object] : cluster_.objects()) {
      Plan plan = PlanFor(object, options_);
      if (plan.agent.empty()) continue;
      wanted.insert(plan.agent);
      watched_.emplace(key, std::move(plan));
      due_.insert(key);
    }
    std::map<std::string, std::string> nodes;
    for (const auto& [name, node] : cluster_.nodes()) nodes[AgentOfNode(name, options_)] = name;
    for (size_t index = 0; index < kNames<Resource>.size(); ++index) {
      const auto resource = static_cast<Resource>(index);
      // A Rollout that the watcher may no longer list has not gone, so keep its agent, to be
      // missed.
      const bool sweeps =
          BecomesAgent(resource) ? !cluster_.IsForbidden(resource) : resource == Resource::kNode;
      if (!sweeps) continue;
      if (absl::Status swept = Sweep(resource, wanted, nodes); !swept.ok()) return swept;
    }
    lists_ = api_.lists();
    compared_ = true;
    in_step_ = false;
    return absl::OkStatus();
  }

  // `nodes` has the name of each node by its agent's id.
  absl::Status Sweep(Resource resource, const std::set<std::string>& wanted,
                     const std::map<std::string, std::string>& nodes) {
    const auto agents = server_.Behind(options_.id, StartOfIds(resource, options_) + "*");
    if (!agents.ok()) return agents.status();
    for (const auto& [id, state] : *agents) {
      if (const auto node = nodes.find(id); node != nodes.end()) {
        nodes_.Adopt(node->second, state, WallNow());
      } else if (!wanted.contains(id)) {
        if (absl::Status gone = server_.Archive(id); !gone.ok() && !IsRefusal(gone)) return gone;
      }
    }
    return absl::OkStatus();
  }

  // If heartwatch refuses a node's agent, each workload behind it is paged by itself.
  absl::Status ReportNodes() {
    for (auto& [node, packet] : nodes_.Report(cluster_, WallNow())) {
      const std::string id = AgentOfNode(node, options_);
      absl::Status status = packet.is_null()
                                ? ArchiveOwn(id, context())
                                : server_.Declare(id, DeclarationOfNode(node, options_));
      if (!status.ok() && !IsRefusal(status)) return status;
      if (!status.ok()) LogError("node {} is not watched: {}", node, Cause(status));
      if (status.ok() && !packet.is_null()) server_.Queue(id, std::move(packet));
    }
    return absl::OkStatus();
  }

  Context context() { return {options_, cluster_, nodes_, server_, watched_until_}; }

  // Updates as many objects as fit in one turn: first those that changed, then those that are due.
  absl::Status UpdateSome(std::vector<std::string>& done) {
    const SteadyTime began = SteadyClock::now();
    changed_.merge(cluster_.TakeChanged());
    if (due_.empty() && in_step_) {
      for (const auto& [key, watched] : watched_) {
        if (watched.due() <= began) due_.insert(key);
      }
    }
    for (std::set<std::string>* keys : {&changed_, &due_}) {
      // Each set gets its share of the turn, so that a busy cluster starves neither.
      const SteadyTime until = SteadyClock::now() + kLongestShare;
      const size_t most = server_.queued() + kEnoughPackets;
      while (!keys->empty() && SteadyClock::now() < until && server_.queued() < most) {
        done.push_back(std::move(keys->extract(keys->begin()).value()));
        if (absl::Status status = Update(done.back()); !status.ok()) return status;
      }
    }
    return absl::OkStatus();
  }

  absl::Status Update(const std::string& key) {
    const Object* object = cluster_.Find(key);
    const Plan plan = object != nullptr ? PlanFor(*object, options_) : Plan();
    absl::Status status;
    if (const auto old = watched_.find(key);
        old != watched_.end() && old->second.plan().agent != plan.agent) {
      // A report that is still queued would bring an archived agent back.
      status = Flush();
      if (status.ok()) status = old->second.Leave(key, context());
      watched_.erase(old);
      refused_.erase(key);
      if (!status.ok() && !IsRefusal(status)) return status;
    }
    if (plan.agent.empty()) return absl::OkStatus();
    const size_t queued = server_.queued();
    status = watched_.try_emplace(key, plan).first->second.Update(*object, plan, context());
    if (status.ok() && (!plan.adopted || server_.queued() > queued)) refused_.erase(key);
    if (!IsRefusal(status)) return status;
    NoteRefusal(key, Cause(status));
    return absl::OkStatus();
  }

  void NoteRefusal(const std::string& key, const std::string& cause) {
    if (std::exchange(refused_[key], cause) != cause) LogError("{} is not watched: {}", key, cause);
  }

  absl::Status Flush() {
    const auto refusals = server_.Flush();
    if (!refusals.ok() || refusals->empty()) return refusals.status();
    for (const auto& [key, watched] : watched_) {
      const auto refusal = refusals->find(watched.plan().agent);
      if (refusal != refusals->end()) NoteRefusal(key, refusal->second);
    }
    return absl::OkStatus();
  }

  absl::Status Beat() {
    Duration patience = Duration::max();
    std::string problem;
    for (const auto& [key, watched] : watched_) {
      if (!watched.plan().adopted) patience = std::min(patience, watched.patience());
      if (!watched.plan().problems.empty()) problem = key + ": " + watched.plan().problems.front();
    }
    // An object that is not watched could fail unnoticed, so somebody must hear of it.
    if (!refused_.empty()) {
      problem = fmt::format("heartwatch refuses {}, such as {}: {}", refused_.size(),
                            refused_.begin()->first, refused_.begin()->second);
    }
    const std::string count = fmt::format("Objects watched: {}.", watched_.size());
    absl::Status status =
        own_.Beat(patience, refused_.empty() ? Health::kHealthy : Health::kDegraded,
                  Paragraph({count, problem}));
    if (status.ok()) status = Flush();
    if (!status.ok()) return status;
    if (!std::exchange(in_step_, true)) LogInfo("in step as {}. {}", options_.id, count);
    away_.clear();
    return status;
  }

  const Options& options_;
  Cluster cluster_;
  ApiServer api_;
  Server server_;
  OwnAgent own_;
  DeadNodes nodes_;

  // By the key of the object.
  std::map<std::string, WatchedObject> watched_;
  std::map<std::string, std::string> refused_;
  std::set<std::string> changed_;
  std::set<std::string> due_;

  bool connected_ = false;
  bool compared_ = false;
  bool in_step_ = false;  // Every object has been looked at since the comparison.
  int64_t lists_ = 0;     // `api_.lists()` at the comparison.
  Time watched_until_;
  SteadyTime retry_at_;
  std::string away_;
};

}  // namespace

absl::Status Watch(const Options& options, Exchange heartwatch) {
  return Watcher(options, std::move(heartwatch)).Run();
}

}  // namespace heartwatch::kubernetes
