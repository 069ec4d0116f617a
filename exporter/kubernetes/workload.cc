// A workload is an agent that scales to zero, and is busy while it wants replicas. So its silence
// only ever means that the watcher is away, or that its node is dead. Its Pods are its instances,
// and its health is that of the reports with no instance.

#include <fmt/core.h>

#include "evaluator/policy/agent.h"
#include "exporter/kubernetes/health.h"
#include "exporter/kubernetes/plan.h"
#include "exporter/kubernetes/reporter.h"
#include "exporter/kubernetes/stranding.h"

namespace heartwatch::kubernetes {
namespace {

constexpr size_t kMostListed = kMaxInstances / 2;
constexpr int64_t kMostRestartsAtOnce = 100;

// A sentence for the message that only the rest of the cluster can supply.
std::string Remark(const Object& object, const Loss& loss, const Cluster& cluster) {
  if (!loss.nodes.empty() && object.ready < object.wanted) {
    return fmt::format("Node {} is not ready.", Shorten(loss.nodes.begin()->first, 100));
  }
  const bool may_be_taken_over = object.resource == Resource::kDeployment && object.wanted == 0;
  return may_be_taken_over && cluster.IsForbidden(Resource::kRollout)
             ? "If an Argo Rollout runs its Pods, that is not watched: the watcher's role may not "
               "list Rollouts."
             : "";
}

class WorkloadReporter : public Reporter {
 public:
  WorkloadReporter(const AgentState& state, DeadNodes& nodes, bool stranded)
      : judge_(state.status), stranding_(nodes, state, stranded) {
    for (const auto& [name, instance] : state.instances) instances_[name].listed = true;
  }

  Reports Report(const Object& object, const Cluster& cluster, const AgentState& state,
                 Time now) override {
    Reports reports;
    const Pods& pods = cluster.PodsOf(object.PodOwner());
    const Loss loss = LossOf(object, pods, cluster);
    const bool afresh = stranding_.Review(object, loss, state, now);
    if (afresh) judge_.StartOver(object, now);
    const bool was_failed = judge_.HasFailed();
    Verdict verdict = judge_.Judge(object, pods, state, now, reports);
    verdict.moved_on |= afresh;
    verdict.message = Paragraph({verdict.message, Remark(object, loss, cluster)});

    const bool last_words = !was_failed && stranding_.Begin(object, loss, state, now, reports);
    // The last report before a silence must not page sooner than the silence does.
    if (last_words) {
      verdict.status =
          state.Threshold() < state.max_degraded ? Health::kDegraded : Health::kHealthy;
    }
    if (stranding_.IsSilent()) said_ = {};
    if (!stranding_.IsSilent() || last_words) Speak(object, pods, verdict, state, now, reports);
    stranding_.Publish(object, loss, state);
    return reports;
  }

 private:
  void Speak(const Object& object, const Pods& pods, const Verdict& verdict,
             const AgentState& state, Time now, Reports& reports) {
    const Duration pace = PaceFor(state.interval);
    const bool round = now < last_round_ || now >= last_round_ + pace;
    if (round) last_round_ = now;
    reports.Reached(last_round_ + pace, now);

    Json own{{"status", Name(verdict.status)}, {"message", verdict.message}};
    // The file may have made it an agent that is never idle.
    const bool may_idle = state.kind == Kind::kScaleToZero || state.kind == Kind::kPresence;
    if (object.wanted == 0 && may_idle) own["type"] = Name(BeatType::kStopped);
    own["busy"] = object.wanted > 0;

    static const Pods kNoPods;
    const News news = NewsOf(object.wanted > 0 ? pods : kNoPods, state, round, now);
    const bool changed = std::exchange(said_, own) != own;
    if (!changed && !round && !verdict.moved_on && news.IsEmpty()) return;

    std::vector<Json>& packets = reports.packets;
    packets = news.of_instances;
    // A healthy report in between, so that a long rollout or drain does not page as degraded too
    // long.
    if (verdict.moved_on) packets.push_back({{"status", Name(Health::kHealthy)}, {"busy", true}});
    if (object.ready > 0 || object.wanted == 0) own["last_success"] = FormatTime(now);
    packets.push_back(own);
    if (news.starts.empty()) return;

    // An agent's first instance replaces its health, so each start carries the workload's health.
    // That is then reported again with no instance, before the instance's own beat drops it.
    for (const Json& start : news.starts) packets.emplace_back(own).update(start);
    packets.push_back(own);
    std::ranges::copy(news.after_starts, std::back_inserter(packets));
  }

  // What heartwatch has been told of one container. A Pod's first container goes by the Pod's name.
  struct Told {
    std::string pod;  // Its uid.
    int64_t restarts = 0;
    bool listed = false;
  };

  struct News {
    std::vector<Json> of_instances;
    std::vector<Json> starts;
    std::vector<Json> after_starts;

    [[nodiscard]] bool IsEmpty() const { return of_instances.empty() && starts.empty(); }
  };

  // How many restarts not to report, for a container seen for the first time. heartwatch recognises
  // a restart within its window by `boot_id`, so those may be sent again. Older ones must not look
  // like a crashloop.
  static int64_t SettledRestarts(const Pod& pod, const Container& container,
                                 const std::string& name, const AgentState& state, Time now) {
    const Time window_began = now - state.crashloop_window;
    if (pod.created > window_began) return 0;
    if (container.restarted_at <= window_began) return container.restarts;
    const auto known = state.instances.find(name);
    if (known == state.instances.end() || known->second.heard <= window_began) {
      return container.restarts - 1;
    }
    return ParseInteger(Replace(known->second.message, kRestarts, "")).value_or(0);
  }

  // Adds a `started` for each new restart. Returns whether there were any.
  static bool AddStarts(const Container& container, const std::string& name, Told& told,
                        News& news) {
    const int64_t from = std::max({std::exchange(told.restarts, container.restarts),
                                   container.restarts - kMostRestartsAtOnce, int64_t{0}});
    for (int64_t count = from + 1; count <= container.restarts; ++count) {
      news.starts.push_back(
          {{"type", Name(BeatType::kStarted)},
           {"instance", name},
           {"boot_id", fmt::format("{}/{}/{}", told.pod, container.name, count)}});
    }
    return from < container.restarts;
  }

  static Json BeatOf(const Container& container, const std::string& name) {
    Json beat{{"instance", name}};
    if (container.restarts > 0)
      beat["message"] = fmt::format("{}{}", kRestarts, container.restarts);
    return beat;
  }

  News NewsOf(const Pods& pods, const AgentState& state, bool round, Time now) {
    News news;
    std::map<std::string, Told> before = std::exchange(instances_, {});
    auto listed = static_cast<size_t>(
        std::ranges::count_if(before, [](const auto& entry) { return entry.second.listed; }));
    const auto note = [&](const std::string& uid, const Pod& pod, const Container& container) {
      const bool first = &container == &pod.containers.front();
      const std::string name =
          Abridged(first ? pod.name : pod.name + "/" + container.name, kMaxInstanceBytes);
      auto known = before.extract(name);
      Told& told = instances_[name] = known ? std::move(known.mapped()) : Told();
      if (std::exchange(told.pod, uid) != uid) {
        told.restarts = SettledRestarts(pod, container, name, state, now);
      }
      const bool restarted = AddStarts(container, name, told, news);
      const bool beats = told.listed ? round : first && pod.ready && listed < kMostListed;
      if (!restarted && !beats) return;
      if (!std::exchange(told.listed, true)) ++listed;
      (restarted ? news.after_starts : news.of_instances).push_back(BeatOf(container, name));
    };
    for (const auto& [uid, pod] : pods) {
      if (!pod.live) continue;
      for (const Container& container : pod.containers) note(uid, pod, container);
    }
    for (const auto& [name, told] : before) {
      if (!told.listed) continue;
      news.of_instances.push_back({{"type", Name(BeatType::kStopped)}, {"instance", name}});
    }
    return news;
  }

  static constexpr std::string_view kRestarts = "Restarts: ";

  HealthJudge judge_;
  Stranding stranding_;
  std::map<std::string, Told> instances_;
  Time last_round_;
  Json said_;
};

}  // namespace

std::unique_ptr<Reporter> NewWorkloadReporter(const AgentState& state, DeadNodes& nodes,
                                              bool stranded) {
  return std::make_unique<WorkloadReporter>(state, nodes, stranded);
}

}  // namespace heartwatch::kubernetes
