#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "evaluator/core/core.h"
#include "exporter/api/tenant_mutexes.h"
#include "exporter/runtime/mutex.h"

namespace heartwatch {

struct Call;

// As much of an agent as is needed to count, filter and order it.
struct AgentSummary {
  std::string id;
  std::shared_ptr<const Settings> settings;
  Condition condition = Condition::kUp;

  // For one that is down.
  Reason reason = Reason::kHeartbeatStale;
  bool acknowledged = false;
  bool silenced = false;
  int64_t incident = 0;
  int64_t incident_above = 0;
  const AgentSummary* cause = nullptr;  // The furthest of its causes that is in the snapshot.

  Sparse<Labels> pushed_labels{};
};

// One look at all the agents that a caller may see. Counts and lists that come from the same one
// agree, and are worked out without the core's lock.
struct FleetSnapshot {
  std::vector<AgentSummary> down;    // The newest incident first.
  std::vector<AgentSummary> others;  // By id.
  Time taken_at;                     // Wall time, at its end.

  // How long it stands, which is about a hundred times what it takes.
  [[nodiscard]] Duration Lifetime() const;
};

// Shares each tenant's snapshot among its readers, so that ten open pages cost no more than one.
class FleetSnapshots {
 public:
  std::shared_ptr<const FleetSnapshot> For(const Call& call);

  // Whoever has changed something, the configuration included, must see that at once.
  void Expire() { ++changes_; }

 private:
  struct Kept {
    std::shared_ptr<const FleetSnapshot> snapshot;
    int64_t changes = 0;
    SteadyTime until;
  };

  // Drops those that no longer stand, and gives the tenant's if it is left.
  std::shared_ptr<const FleetSnapshot> Standing(const std::string& tenant);

  std::atomic<int64_t> changes_ = 0;
  TenantMutexes taking_;
  Mutex mutex_;
  std::map<std::string, Kept> by_tenant_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace heartwatch
