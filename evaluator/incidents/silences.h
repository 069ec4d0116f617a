#pragma once

#include <absl/container/btree_set.h>

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "evaluator/base/clock.h"
#include "evaluator/base/glob.h"
#include "evaluator/base/timer_queue.h"
#include "evaluator/config/config.h"
#include "evaluator/policy/agent.h"
#include "evaluator/policy/hold.h"

namespace heartwatch {

struct Silence {
  int64_t id = 0;
  std::string match;
  std::string comment;
  std::string tenant;  // If set, it covers only agents that no other tenant lists.
  Time created_at;
  Time until;
  std::string created_by{};
  std::vector<std::string> agents{};  // Sorted. If there are any, `match` is only for show.
  Time starts_at{};                   // After `created_at`, if it is planned.
  bool excuses_runs = false;          // It is a planned window: no run that falls in it is owed.

  [[nodiscard]] bool Fits(const std::string& id) const {
    return agents.empty() ? GlobMatches(match, id) : std::ranges::binary_search(agents, id);
  }
};

// Shared, since one that lists many agents takes long to copy.
using SilencePtr = std::shared_ptr<const Silence>;

struct SilenceRow {
  int64_t id = 0;
  SilencePtr silence;  // None once it is over.
};

// What postpones paging: silences, and the configuration's maintenance windows.
class Silences {
 public:
  // Each tenant has limits of its own, so that none can use up the operator's.
  struct Limits {
    size_t silences;
    size_t listed;  // The ids in the `agents` of all its silences together.
    // The bytes of each `match` from its first wildcard on, which are slow to match.
    size_t wildcard_bytes;
  };
  static Limits LimitsOf(const std::string& tenant, const Config& config);

  Silences(const Clock& clock, const std::vector<SilenceRow>& stored, int64_t last_id);

  // A silence replaces an earlier one by the same maker for the same agents, and takes its id.
  // Other makers' silences stay beside it.
  absl::StatusOr<int64_t> Add(Silence silence, const Config& config);
  void Remove(int64_t id);

  // Of the silences and maintenance windows that cover the agent now, the one that lasts longest.
  [[nodiscard]] std::optional<Hold> Cover(const Agent& agent, Time now) const;

  // Visits the silences that match the agent, planned ones included.
  void ForEachOf(const Agent& agent, absl::FunctionRef<void(const Silence&)> visit) const;

  [[nodiscard]] bool HasWindows() const { return windows_ > 0; }
  // The present and future spans of the agent's silences that excuse runs.
  [[nodiscard]] Spans WindowsOf(const Agent& agent) const;
  // A measure of how much the tenant's silences slow Cover down for one of its agents.
  [[nodiscard]] size_t WeightOf(std::string_view tenant) const;

  [[nodiscard]] Time NextTimer() const { return timers_.Next(); }
  void FireTimer() { Remove(timers_.NextKey()); }

  [[nodiscard]] const std::map<int64_t, SilencePtr>& all() const { return silences_; }
  [[nodiscard]] int64_t last_id() const { return last_id_; }

  [[nodiscard]] bool HasChanges() const { return !changed_.empty(); }
  void MarkAllChanged() {
    for (const auto& [id, silence] : silences_) changed_.insert(id);
  }
  std::vector<SilenceRow> TakeChanges();

 private:
  // The silences of one tenant, or of the operator. An agent is matched only against its owners'.
  struct Owner {
    std::set<int64_t> ids;
    GlobSet globs;
    std::set<int64_t> long_lists;  // Searched one by one, as they would take too long to index.
    size_t listed = 0;
    size_t wildcard_bytes = 0;
  };

  struct Answer {
    std::string tenant;
    Time until;
    Time next_start;  // When the next planned silence starts, which outdates this answer.
  };

  void Insert(const SilencePtr& silence);

  // Visits the silences that match the agent. `tenant` is its sole tenant, or else empty.
  void ForEachOf(const std::string& id, const std::string& tenant,
                 absl::FunctionRef<void(const Silence&)> visit) const;
  // When the last of the agent's started silences ends, or kAtOnce.
  [[nodiscard]] Time SilencedUntil(const std::string& id, const std::string& tenant,
                                   Time now) const;

  const Clock& clock_;
  std::map<int64_t, SilencePtr> silences_;
  int64_t last_id_;
  size_t windows_ = 0;
  StringMap<Owner> by_tenant_;
  absl::btree_set<std::pair<std::string_view, int64_t>>
      listed_;  // The `agents` of the short lists.

  // A cache by agent, since every page asks again about each cause above it.
  mutable StringMap<Answer> recent_;
  TimerQueue timers_;
  std::set<int64_t> changed_;
};

}  // namespace heartwatch
