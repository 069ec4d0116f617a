#pragma once

#include <simdjson.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "evaluator/base/names.h"
#include "evaluator/base/time.h"

// The little that is kept of the cluster's objects. All times in this folder are wall times.

namespace heartwatch::kubernetes {

using Element = simdjson::dom::element;

enum class Resource : uint8_t {
  kCronJob,
  kDeployment,
  kStatefulSet,
  kDaemonSet,
  kRollout,  // Argo's.
  kJob,
  kPod,
  kNode
};
constexpr auto NamesOf(Resource) {
  return Names("cronjob", "deployment", "statefulset", "daemonset", "rollout", "job", "pod",
               "node");
}
inline constexpr size_t kAgentResources = 5;  // The first ones.
constexpr bool BecomesAgent(Resource resource) {
  return static_cast<size_t>(resource) < kAgentResources;
}

inline constexpr std::string_view kAnnotationPrefix = "heartwatch/";

// A CronJob, or a workload.
struct Object {
  Resource resource = Resource::kDeployment;
  std::string space;  // Its namespace.
  std::string name;
  std::map<std::string, std::string> annotations;  // Ours, without the prefix.

  int64_t wanted = 0;
  int64_t ready = 0;
  bool stuck = false;     // Its rollout has passed its own deadline.
  bool rolling = false;   // A DaemonSet has old Pods left.
  std::string complaint;  // Why its controller cannot create Pods.

  std::string schedule;
  std::string zone;
  bool suspended = false;
  bool forbids_overlap = false;
  Duration starting_deadline{};
  std::optional<Time> last_success;
  std::optional<Time> last_slot;  // When its last Job was scheduled, unless a Job is still running.

  [[nodiscard]] std::string Key() const;
  // What its Pods have as their `owner`.
  [[nodiscard]] std::string PodOwner() const;
  [[nodiscard]] std::string Kubectl(std::string_view verb) const;
};

// Why a Pod is not well.
struct Fault {
  // A Pod that is only unready may be starting. The rest will not mend by waiting alone.
  enum class Weight : uint8_t { kNone, kUnready, kUnschedulable, kBroken };

  Weight weight = Weight::kNone;
  std::string text;
  std::string command;  // The kubectl line that shows more.
  std::optional<int64_t> exit_code;

  [[nodiscard]] bool IsDefinite() const { return weight > Weight::kUnready; }
};

// How one Pod of a Job has gone wrong.
struct Attempt {
  Time began;
  Fault fault;
  // The main containers that did not exit with 0, if all of them ran to their end. Only these exits
  // can be excused.
  std::vector<Fault> exits;
};

struct Container {
  std::string name;
  int64_t restarts = 0;
  std::optional<Time> restarted_at;
};

struct Pod {
  std::string owner;  // Empty if it is of no interest.
  std::string name;
  std::string node;
  Time created;
  Time changed;  // When it last became ready, or unready.
  bool ready = false;
  bool live = true;      // It has not ended, and is not being deleted.
  bool pending = false;  // It has yet to do any work.
  bool deleting = false;
  bool disrupted = false;             // Kubernetes has stopped it, as for a preemption or a drain.
  std::vector<Container> containers;  // Init containers last.
  Fault fault;
  std::vector<Fault> exits;  // As in Attempt.
  Fault last_crash;
  Time last_crash_at;
  int64_t restarts = 0;  // Of the container that crashed last.
};

struct Job {
  std::string owner;  // Its CronJob's key, or empty.
  std::string key;
  std::string name;
  Time created;
  std::optional<Time> suspended;  // Since when, as while it waits in a queue.
  std::optional<Time> resumed;
  std::optional<Duration> deadline;
  int64_t pods_needed = 1;  // How many Pods must succeed to do all its work.
  bool had_pods = false;
  std::optional<Time> finished;   // When its outcome was certain.
  std::optional<Time> completed;  // When its Pods had gone too, if it has succeeded.
  bool lingers = false;           // It has finished, but a Pod has yet to stop.
  std::string failure;            // Empty unless it has failed.
  bool undone = false;            // It has failed with work left that no exit code accounts for.
  bool deleted = false;
  Attempt last_attempt;  // Kept here, as Pods may be deleted before their Job fails.

  [[nodiscard]] Time Began() const { return resumed.value_or(created); }
  [[nodiscard]] bool WasCutShort() const { return deleted && !finished; }
};

struct Node {
  std::optional<Time> dead_since;  // Set while it is not ready.
  std::string reason;

  bool operator==(const Node&) const = default;
};

// Nothing, if it is being deleted.
std::optional<Object> ReadObject(Resource resource, Element json);
Pod ReadPod(Element json);
Job ReadJob(Element json);
Node ReadNode(Element json);

// "deployment.NAMESPACE.NAME".
std::string KeyOf(Resource resource, std::string_view space, std::string_view name);

std::string KubectlLine(std::string_view space, std::string_view arguments);

}  // namespace heartwatch::kubernetes
