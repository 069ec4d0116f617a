#include "exporter/kubernetes/objects.h"

#include <fmt/core.h>

#include "exporter/kubernetes/faults.h"
#include "exporter/kubernetes/json.h"

namespace heartwatch::kubernetes {
namespace {

// How much of a Deployment's name is sure to fit in its ReplicaSet's name, before the hash.
constexpr size_t kLongestOwnerName = 242;

// The resources whose Pods belong to a ReplicaSet, each with the label that has its name's hash.
constexpr std::array kHashLabels{std::pair{Resource::kDeployment, "pod-template-hash"},
                                 std::pair{Resource::kRollout, "rollouts-pod-template-hash"}};

// The key of the item's controller, if that is of a kind that is watched.
std::string OwnerOf(Element json) {
  for (const Element owner : ItemsAt(json, "/metadata/ownerReferences")) {
    const std::string version = TextOf(owner, "/apiVersion");
    const bool built_in = version.starts_with("apps/") || version.starts_with("batch/");
    if (!built_in || TextOf(owner, "/controller") != "true") continue;
    std::string name = TextOf(owner, "/name");
    const std::string kind = TextOf(owner, "/kind");
    const std::string space = TextOf(json, "/metadata/namespace");
    if (const auto resource = ParseName<Resource>(kind)) return KeyOf(*resource, space, name);
    if (kind != "ReplicaSet") continue;
    // This saves watching ReplicaSets, of which a cluster keeps ten for each Deployment.
    for (const auto& [resource, label] : kHashLabels) {
      const std::string hash = "-" + TextOf(json, std::string("/metadata/labels/") + label);
      if (!name.ends_with(hash)) continue;
      name.resize(std::min(name.size() - hash.size(), kLongestOwnerName));
      return KeyOf(resource, space, name);
    }
  }
  return "";
}

bool IsBeingDeleted(Element json) { return !TextOf(json, "/metadata/deletionTimestamp").empty(); }

std::optional<Duration> SecondsAt(Element json, std::string_view pointer) {
  const std::optional<int64_t> seconds = NumberAt(json, pointer);
  if (!seconds) return std::nullopt;
  return std::chrono::seconds(std::clamp<int64_t>(*seconds, 0, INT32_MAX));
}

std::map<std::string, std::string> OurAnnotations(Element json) {
  std::map<std::string, std::string> ours;
  simdjson::dom::object all;
  if (json.at_pointer("/metadata/annotations").get(all) != simdjson::SUCCESS) return ours;
  for (const auto [key, value] : all) {
    if (!key.starts_with(kAnnotationPrefix)) continue;
    ours.emplace(key.substr(kAnnotationPrefix.size()), Trim(TextOf(value, "")));
  }
  return ours;
}

Time ChangedAt(Element condition, Time fallback) {
  return TimeAt(condition, "/lastTransitionTime").value_or(fallback);
}

void ReadSuspension(Element json, Job& job) {
  const std::optional<Element> condition = ConditionOf(json, "Suspended");
  const Time changed = condition ? ChangedAt(*condition, job.created) : job.created;
  if (TextOf(json, "/spec/suspend") == "true" || ConditionOf(json, "Suspended", "True")) {
    job.suspended = changed;
  } else if (condition) {
    job.resumed = changed;
  }
}

// From 1.31 on, `Failed` and `Complete` wait for the last Pod to stop, which on a dead node it
// never does. The two conditions that come before them already give the outcome.
void ReadOutcome(Element json, Job& job) {
  const std::optional<Element> failed = ConditionOf(json, "Failed", "True");
  const std::optional<Element> doomed = ConditionOf(json, "FailureTarget", "True");
  const std::optional<Element> met = ConditionOf(json, "SuccessCriteriaMet", "True");
  if (ConditionOf(json, "Complete", "True")) {
    job.completed = TimeAt(json, "/status/completionTime").value_or(job.created);
  }
  if (const std::optional<Element> failure = doomed ? doomed : failed) {
    job.finished = ChangedAt(*failure, job.created);
    job.failure = ReasonAndMessage(*failure);
    const std::string reason = TextOf(*failure, "/reason");
    // The Pods of an indexed Job may all have been tries at one index.
    const bool indexed = TextOf(json, "/spec/completionMode") == "Indexed" && job.pods_needed > 1;
    job.undone = reason == "DeadlineExceeded" || (indexed && reason != "FailedIndexes");
  } else {
    job.finished = met ? ChangedAt(*met, job.created) : job.completed;
  }
  job.lingers = job.finished && !failed && !job.completed;
}

}  // namespace

std::string KeyOf(Resource resource, std::string_view space, std::string_view name) {
  return fmt::format("{}.{}.{}", Name(resource), space, name);
}

std::string KubectlLine(std::string_view space, std::string_view arguments) {
  return fmt::format("kubectl -n {} {}", space, arguments);
}

std::string Object::Key() const { return KeyOf(resource, space, name); }

std::string Object::PodOwner() const {
  const bool by_replica_set = resource == Resource::kDeployment || resource == Resource::kRollout;
  return by_replica_set ? KeyOf(resource, space, name.substr(0, kLongestOwnerName)) : Key();
}

std::string Object::Kubectl(std::string_view verb) const {
  return KubectlLine(space, fmt::format("{} {} {}", verb, Name(resource), name));
}

std::optional<Object> ReadObject(Resource resource, Element json) {
  if (IsBeingDeleted(json)) return std::nullopt;
  Object object;
  object.resource = resource;
  object.space = TextOf(json, "/metadata/namespace");
  object.name = TextOf(json, "/metadata/name");
  object.annotations = OurAnnotations(json);
  if (resource == Resource::kCronJob) {
    object.schedule = TextOf(json, "/spec/schedule");
    object.zone = TextOf(json, "/spec/timeZone");
    object.suspended = TextOf(json, "/spec/suspend") == "true";
    object.forbids_overlap = TextOf(json, "/spec/concurrencyPolicy") == "Forbid";
    object.starting_deadline = SecondsAt(json, "/spec/startingDeadlineSeconds").value_or(0s);
    object.last_success = TimeAt(json, "/status/lastSuccessfulTime");
    if (ItemsAt(json, "/status/active").empty()) {
      object.last_slot = TimeAt(json, "/status/lastScheduleTime");
    }
    return object;
  }
  const bool daemon = resource == Resource::kDaemonSet;
  // The API server fills in `replicas` for all but a Rollout.
  object.wanted = NumberAt(json, daemon ? "/status/desiredNumberScheduled" : "/spec/replicas")
                      .value_or(resource == Resource::kRollout ? 1 : 0);
  object.ready =
      NumberAt(json, daemon ? "/status/numberReady" : "/status/readyReplicas").value_or(0);
  object.rolling = daemon && NumberAt(json, "/status/updatedNumberScheduled") < object.wanted;
  if (const std::optional<Element> progress = ConditionOf(json, "Progressing", "False")) {
    object.stuck = TextOf(*progress, "/reason") == "ProgressDeadlineExceeded" &&
                   TextOf(json, "/spec/paused") != "true";
  }
  if (const std::optional<Element> failure = ConditionOf(json, "ReplicaFailure", "True")) {
    object.complaint = ReasonAndMessage(*failure);
  }
  return object;
}

Pod ReadPod(Element json) {
  Pod pod;
  pod.owner = OwnerOf(json);
  if (pod.owner.empty()) return pod;
  pod.name = TextOf(json, "/metadata/name");
  pod.node = TextOf(json, "/spec/nodeName");
  pod.changed = pod.created = TimeAt(json, "/metadata/creationTimestamp").value_or(Time());
  if (const std::optional<Element> ready = ConditionOf(json, "Ready")) {
    pod.ready = TextOf(*ready, "/status") == "True";
    pod.changed = std::max(pod.created, ChangedAt(*ready, Time()));
  }
  const std::string phase = TextOf(json, "/status/phase");
  pod.deleting = IsBeingDeleted(json);
  pod.live = !pod.deleting && phase != "Succeeded" && phase != "Failed";
  // A Pod is marked as disrupted before it is stopped, and may yet be spared, so ignore a live one.
  const std::optional<Fault> disruption =
      pod.live || phase == "Succeeded" ? std::nullopt : DisruptionOf(json);
  pod.disrupted = disruption.has_value();
  if (disruption) {
    pod.fault = *disruption;
  } else if (phase != "Succeeded" && !pod.ready) {
    pod.fault = FaultOf(json);
    pod.exits = ExitsOf(json);
  }

  bool running = false;
  for (const Element status : ContainerStatuses(json)) {
    running |= !TextOf(status, "/state/running").empty();
    const Container& container = pod.containers.emplace_back(
        Container{TextOf(status, "/name"), NumberAt(status, "/restartCount").value_or(0),
                  std::max(TimeAt(status, "/state/running/startedAt"),
                           TimeAt(status, "/lastState/terminated/finishedAt"))});
    const Time at = container.restarted_at.value_or(pod.created);
    if (container.restarts > 0 && at > pod.last_crash_at) {
      pod.last_crash = LastCrashOf(json, status);
      pod.last_crash_at = at;
      pod.restarts = container.restarts;
    }
  }
  // A running init container counts as work, however long. A sidecar beside a fault does not.
  pod.pending = pod.live && phase == "Pending" && (!running || pod.fault.IsDefinite());
  return pod;
}

Job ReadJob(Element json) {
  Job job;
  job.owner = OwnerOf(json);
  job.name = TextOf(json, "/metadata/name");
  job.key = KeyOf(Resource::kJob, TextOf(json, "/metadata/namespace"), job.name);
  job.created = TimeAt(json, "/metadata/creationTimestamp").value_or(Time());
  job.deadline = SecondsAt(json, "/spec/activeDeadlineSeconds");
  for (const char* count : {"/status/active", "/status/succeeded", "/status/failed"}) {
    job.had_pods |= NumberAt(json, count) > 0;
  }
  job.pods_needed = std::max(
      NumberAt(json, "/spec/completions").value_or(NumberAt(json, "/spec/parallelism").value_or(1)),
      int64_t{1});
  ReadSuspension(json, job);
  ReadOutcome(json, job);
  return job;
}

Node ReadNode(Element json) {
  const std::optional<Element> ready = ConditionOf(json, "Ready");
  if (!ready || TextOf(*ready, "/status") == "True") return {};
  return {ChangedAt(*ready, Time()), ReasonAndMessage(*ready)};
}

}  // namespace heartwatch::kubernetes
