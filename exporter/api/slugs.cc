#include "exporter/api/slugs.h"

namespace heartwatch {

bool InProject(const Call& call, const Agent& agent) {
  if (!call.caller.tenant.empty()) return call.caller.Sees(agent.settings->tenants);
  return agent.id != kSelfId && call.config.OwnerOf(agent.id) == nullptr;
}

std::string SlugOf(const Agent& agent, const Config& config) {
  const Tenant* owner = config.OwnerOf(agent.id);
  return agent.settings->slug.value_or(
      agent.id.substr(owner == nullptr ? 0 : owner->name.size() + kAfterTenant.size()));
}

std::vector<const Agent*> AgentsWithSlug(const Call& call, const Core& core,
                                         const std::string& slug) {
  std::vector<const Agent*> found;
  const auto consider = [&](std::string_view id) {
    const Agent* agent = core.fleet().Find(id);
    if (agent != nullptr && InProject(call, *agent) && SlugOf(*agent, call.config) == slug &&
        !Contains(found, agent)) {
      found.push_back(agent);
    }
  };
  consider(slug);
  if (!call.caller.tenant.empty()) consider(call.IdPrefix() + slug);
  std::ranges::for_each(core.fleet().directory().IdsNamed(slug), consider);
  return found;
}

}  // namespace heartwatch
