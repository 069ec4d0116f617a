#pragma once

#include <absl/status/statusor.h>

#include "evaluator/policy/settings.h"
#include "evaluator/push/metrics.h"

namespace heartwatch::push {

// How long a group whose name may be a single run's must push before it is taken for a host. A host
// goes on pushing for longer than most runs do.
inline constexpr Duration kProbation = 12h;

// What a group is called. All of it follows from `tenant` and `labels`.
struct GroupName {
  std::string tenant;  // Set if its ids start with that tenant's name.
  Labels labels;       // Always includes `job`.

  std::string label_text;  // As in a scrape, without the braces.
  std::string key;         // Unique to the group. Starts with `agent`.
  std::string agent;       // The id of its own agent.

  // The agent that stands for all groups of this job. Empty if the job is the only label.
  std::string job;
  Labels job_labels;

  // How long the group must have pushed to get its own agent. None if it is plainly a pod's.
  std::optional<Duration> probation;
};
using GroupNamePtr = std::shared_ptr<const GroupName>;

GroupNamePtr NameGroup(std::string tenant, Labels labels);

// Appends a label's value as a scrape spells it, without the quotes.
void AppendEscaped(std::string_view value, std::string& to);
std::string Unescaped(std::string_view value);

struct Group {
  GroupNamePtr name;
  MetricsPtr metrics = NoMetrics();
  std::optional<Time> pushed_at{};  // Wall time, as is the next.
  std::optional<Time> failed_at{};

  // The times of its pushes, refused ones included.
  Time first_at{};
  Time heard_at{};
  Time steady_since{};  // Since when its pushes have come seconds apart.

  // The store batch with its last push that had to be stored at once. A retry waits for that too.
  int64_t must_store = 0;
};

struct GroupRow {
  size_t slot = 0;
  Group group;  // It has no name if the slot is free.
};

// A PUT or a POST.
struct Push {
  GroupNamePtr name;
  absl::StatusOr<MetricsPtr> metrics;  // Or why they are refused.
  bool replaces = true;
  bool readable = true;  // A body that cannot be parsed leaves its group as it is.
  bool relayed = false;  // A follower passed it on.
};

}  // namespace heartwatch::push
