#include "exporter/api/fleet_snapshot.h"

#include "evaluator/incidents/outlook.h"
#include "exporter/api/service_operations.h"

namespace heartwatch {
namespace {

constexpr size_t kAgentsPerMillisecond = 25;
constexpr Duration kOldestSnapshot = 5s;

// More than any agent has. A snapshot spans several turns of the lock, so it could hold a ring.
constexpr int kLongestChain = 128;

void NoteIncident(AgentSummary& summary, const Agent& agent, const Core& core, Time now) {
  const Incidents& incidents = core.incidents();
  const Incident& incident = Existing(incidents.OfAgent(agent.id), "an incident while down");
  const std::optional<Hold> hold = incidents.HoldOf(incident, now);
  const Incident* above = incidents.Above(incident);
  summary.reason = *agent.holding.First();
  summary.acknowledged = AcknowledgedOne(incident, incidents, now) != nullptr;
  summary.silenced = hold && hold->Silences();
  summary.incident = incident.id();
  summary.incident_above = above != nullptr ? above->id() : 0;
}

void OrderAndLink(std::vector<AgentSummary>& down) {
  std::ranges::sort(down, std::greater(), &AgentSummary::incident);
  const auto above = [&](const AgentSummary& one) -> const AgentSummary* {
    if (one.incident_above == 0) return nullptr;
    const auto found =
        std::ranges::lower_bound(down, one.incident_above, std::greater(), &AgentSummary::incident);
    return found != down.end() && found->incident == one.incident_above ? &*found : nullptr;
  };
  for (AgentSummary& summary : down) {
    const AgentSummary* next = above(summary);
    for (int step = 0; next != nullptr && step < kLongestChain; ++step, next = above(*next)) {
      summary.cause = next;
    }
    if (next != nullptr) summary.cause = nullptr;
  }
}

std::shared_ptr<const FleetSnapshot> TakeSnapshot(const Call& call) {
  auto snapshot = std::make_shared<FleetSnapshot>();
  // Growing a long list would hold the lock for long. Room that is never used costs no memory.
  const size_t most = operations::MostAgents(call);
  snapshot->down.reserve(most);
  snapshot->others.reserve(most);
  call.ScanAgents([&](const Agent& agent, const Core& core, Time now) {
    const Condition condition = ConditionOf(agent, now);
    const bool down = condition == Condition::kDown;
    AgentSummary& summary = (down ? snapshot->down : snapshot->others).emplace_back();
    summary.id = agent.id;
    summary.settings = agent.settings;
    summary.condition = condition;
    if (agent.pushes) summary.pushed_labels.Edit() = agent.pushes->labels;
    if (down) NoteIncident(summary, agent, core, now);
    return true;
  });
  snapshot->taken_at = call.Wall();
  OrderAndLink(snapshot->down);
  return snapshot;
}

}  // namespace

Duration FleetSnapshot::Lifetime() const {
  return std::min(Duration((down.size() + others.size()) / kAgentsPerMillisecond), kOldestSnapshot);
}

std::shared_ptr<const FleetSnapshot> FleetSnapshots::Standing(const std::string& tenant) {
  const MutexLock lock(mutex_);
  std::erase_if(by_tenant_, [&, now = SteadyClock::now()](const auto& entry) {
    return now >= entry.second.until || entry.second.changes != changes_;
  });
  const auto kept = by_tenant_.find(tenant);
  return kept != by_tenant_.end() ? kept->second.snapshot : nullptr;
}

std::shared_ptr<const FleetSnapshot> FleetSnapshots::For(const Call& call) {
  const std::string tenant = Join(call.caller.reader(), "\n");  // A person can have several.
  const MutexLock taking(taking_.Of(tenant));
  if (auto snapshot = Standing(tenant)) return snapshot;
  const int64_t changes = changes_;
  const SteadyTime began = SteadyClock::now();
  std::shared_ptr<const FleetSnapshot> snapshot = TakeSnapshot(call);
  const MutexLock lock(mutex_);
  by_tenant_[tenant] = {snapshot, changes, began + snapshot->Lifetime()};
  return snapshot;
}

}  // namespace heartwatch
