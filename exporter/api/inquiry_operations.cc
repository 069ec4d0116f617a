#include "exporter/api/inquiry_operations.h"

#include "evaluator/config/declarations.h"

namespace heartwatch::operations {
namespace {

Proposal Unchanged(const Call& call) {
  return call.backend.engine.With([](const Core& core, Time) {
    return Proposal{core.config(), core.config(), {}, BackdropOfReplay(core), {}};
  });
}

}  // namespace

std::optional<Excerpt> TakeExcerpt(const Call& call, const std::string& id) {
  return call.backend.engine.With([&](const Core& core, Time now) -> std::optional<Excerpt> {
    const Agent* agent = core.fleet().Find(id);
    if (agent == nullptr || !call.caller.Sees(agent->settings->tenants)) return std::nullopt;
    return ExcerptOf(*agent, core, now, call.caller.reader());
  });
}

void ShowCore(const Call& call, Audit& audit) {
  call.ScanAgents([&](const Agent& agent, const Core& core, Time now) {
    audit.LookAt(agent, core, now);
    return true;
  });
  call.backend.engine.With([&](const Core& core, Time now) { audit.LookAtService(core, now); });
}

absl::StatusOr<Proposal> Propose(const Call& call, std::string_view draft) {
  if (!call.caller.tenant.empty())
    return absl::PermissionDeniedError("a tenant cannot try a configuration");
  Proposal proposal = Unchanged(call);
  const absl::StatusOr<ConfigPtr> config = ParseDraft(draft, *proposal.running);
  if (!config.ok()) return config.status();
  proposal.config = *config;
  call.ScanAgents([&](const Agent& agent, const Core&, Time) {
    if (agent.id != kSelfId) proposal.subjects.emplace_back(agent);
    return true;
  });
  return proposal;
}

absl::StatusOr<Proposal> Propose(const Call& call, const std::string& id, Declaration declaration) {
  Proposal proposal = Unchanged(call);
  const Config& config = *proposal.running;
  const std::vector<std::string> tenants = config.TenantsOf(id);
  if (!call.caller.Sees(tenants)) return absl::NotFoundError("no such agent");
  if (!call.caller.Controls(tenants))
    return absl::PermissionDeniedError("this needs the admin role for this agent alone");
  if (id == kSelfId || config.declared.contains(id))
    return absl::FailedPreconditionError("the configuration file declares this agent: try a file");
  declaration.tenant = call.caller.ActsAs(tenants);
  if (absl::Status fits = CheckDeclaration(declaration, id, config); !fits.ok()) return fits;
  const auto proposed = std::make_shared<const Declaration>(std::move(declaration));
  Resolver resolver(proposal.running);
  resolver.Declare(id, proposed);

  // The agent and its new parents, each with its ancestors.
  std::vector<std::string> ids{id};
  AddMissing(resolver.ParentsOf(id), ids);
  const absl::Status found = call.backend.engine.With([&](const Core& core, Time) {
    const Fleet& fleet = core.fleet();
    if (fleet.Find(id) == nullptr) return absl::NotFoundError("no such agent");
    std::set<std::string> all(ids.begin(), ids.end());
    for (const std::string& one : ids) {
      if (const Agent* agent = fleet.Find(one))
        all.insert(agent->settings->ancestors.begin(), agent->settings->ancestors.end());
    }
    for (const std::string& one : all) {
      if (const Agent* agent = one == kSelfId ? nullptr : fleet.Find(one))
        proposal.subjects.emplace_back(*agent);
      if (one == id) proposal.subjects.back().proposed = proposed;
    }
    return absl::OkStatus();
  });
  if (!found.ok()) return found;
  return proposal;
}

}  // namespace heartwatch::operations
