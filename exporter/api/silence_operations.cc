#include "exporter/api/silence_operations.h"

#include "exporter/api/agent_operations.h"

namespace heartwatch::operations {
namespace {

constexpr size_t kSilencedNamed = 10;

std::vector<std::string> TenantsOf(const Silence& silence) {
  return silence.tenant.empty() ? std::vector<std::string>() : std::vector{silence.tenant};
}

SilencePtr VisibleSilence(const Call& call, const Core& core, int64_t id) {
  const auto found = core.silences().all().find(id);
  const bool seen =
      found != core.silences().all().end() && call.caller.Sees(TenantsOf(*found->second));
  return seen ? found->second : nullptr;
}

// A silence is one tenant's, and a person may act for several. Its agents then say which.
absl::StatusOr<std::string> TenantFor(const Call& call, const Silence& silence) {
  const Caller& caller = call.caller;
  if (!silence.tenant.empty()) {
    if (call.config.FindTenant(silence.tenant) != nullptr && caller.Controls({silence.tenant}))
      return silence.tenant;
    return absl::PermissionDeniedError("tenant: not one that you may silence for");
  }
  const std::vector<std::string> choices = caller.ActingTenants();
  if (choices.size() <= 1) return caller.tenant;
  std::vector<std::string> found;
  const auto note = [&](const std::vector<std::string>& tenants) {
    if (caller.Controls(tenants)) AddMissing(tenants, found);
    return found.size() < 2;
  };
  for (const std::string& id : silence.agents) note(call.config.TenantsOf(id));
  if (silence.agents.empty()) {
    call.ScanAgents(
        [&](const Agent& agent, const Core&, Time) { return note(agent.settings->tenants); }, "",
        silence.match);
  }
  if (found.size() == 1) return found[0];
  return absl::InvalidArgumentError("tenant: a silence is for one tenant's agents; choose " +
                                    Join(choices, " or "));
}

SilenceView ViewOf(const Silence& silence, const Caller& caller, const Clock& clock) {
  const auto named =
      std::span(silence.agents).first(std::min(silence.agents.size(), kSilencedNamed));
  return {{silence.id,
           silence.match,
           silence.comment,
           silence.tenant,
           clock.ToWall(silence.created_at),
           clock.ToWall(silence.until),
           silence.created_by,
           {named.begin(), named.end()},
           clock.ToWall(std::max(silence.starts_at, silence.created_at)),
           silence.excuses_runs},
          silence.agents.size(),
          caller.May(Role::kResponder, TenantsOf(silence))};
}

}  // namespace

std::vector<SilenceView> ListSilences(const Call& call, const std::string& agent) {
  std::vector<SilenceView> views;
  int64_t after = 0;
  call.backend.engine.InSlices([&](const Core& core, Time) {
    const auto next = core.silences().all().upper_bound(after);
    if (next == core.silences().all().end()) return false;
    after = next->first;
    const Silence& silence = *next->second;
    if (call.caller.Sees(TenantsOf(silence)) && (agent.empty() || silence.Fits(agent)))
      views.push_back(ViewOf(silence, call.caller, core.clock()));
    return true;
  });
  return views;
}

absl::StatusOr<SilenceView> RemoveSilence(const Call& call, int64_t id) {
  SilencePtr removed;
  SilenceView view{};
  const absl::Status status = call.Commit([&](Core& core, Time now) {
    removed = VisibleSilence(call, core, id);
    if (!removed) return absl::NotFoundError("no such silence");
    if (!call.caller.Controls(TenantsOf(*removed)))
      return absl::PermissionDeniedError("this needs the responder role for all that it covers");
    view = ViewOf(*removed, call.caller, core.clock());
    return core.RemoveSilence(id, now);
  });
  if (!status.ok()) return status;
  view.silence.agents = removed->agents;
  return view;
}

SilencePtr FindSilence(const Call& call, int64_t id) {
  return call.backend.engine.With(
      [&](const Core& core, Time) { return VisibleSilence(call, core, id); });
}

Silenced SilencedAmong(const Call& call, const std::vector<const AgentSummary*>& agents) {
  Silenced found;
  std::set<int64_t, std::greater<>> ids;
  call.backend.engine.ForEach(agents, [&](const AgentSummary* one, const Core& core, Time now) {
    const Agent* agent = core.fleet().Find(one->id);
    if (agent == nullptr) return;
    if (core.IsSilenced(*agent, now)) ++found.agents;
    core.silences().ForEachOf(*agent, [&](const Silence& silence) { ids.insert(silence.id); });
  });
  call.backend.engine.ForEach(ids, [&](int64_t id, const Core& core, Time) {
    const SilencePtr silence = VisibleSilence(call, core, id);
    if (silence && found.silences.size() < kSilencedNamed)
      found.silences.push_back(ViewOf(*silence, call.caller, core.clock()));
  });
  return found;
}

absl::StatusOr<SilenceView> AddSilence(const Call& call, Silence silence,
                                       const SilenceTerms& terms) {
  const absl::StatusOr<std::string> tenant = TenantFor(call, silence);
  if (!tenant.ok()) return tenant.status();
  silence.tenant = *tenant;
  const auto is_foreign = [&](const std::string& id) {
    return !tenant->empty() && !MayControl(*tenant, call.config.TenantsOf(id));
  };
  if (std::ranges::any_of(silence.agents, is_foreign))
    return absl::PermissionDeniedError("agents: not all are this tenant's alone");
  if (silence.agents.empty()) {
    std::optional<std::string> only = NamedBy(call, silence.match);
    if (!only) only = OnlyMatch(silence.match);
    if (only && is_foreign(*only))
      return absl::PermissionDeniedError("match: not an agent that is this tenant's alone");
  }
  silence.created_by = call.caller.name;
  SilenceView view{};
  const absl::Status status = call.Commit([&](Core& core, Time now) {
    const absl::StatusOr<int64_t> added = terms.Add(std::move(silence), core, now);
    if (added.ok()) view = ViewOf(*core.silences().all().at(*added), call.caller, core.clock());
    return added.status();
  });
  if (!status.ok()) return status;
  return view;
}

}  // namespace heartwatch::operations
