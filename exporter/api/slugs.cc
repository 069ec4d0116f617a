#include "exporter/api/slugs.h"

namespace heartwatch {
namespace {

// Whether another tenant's report could have made it, under an id of that tenant's choice.
bool MayBeOfAnother(const Call& call, const Agent& agent) {
  const Settings& settings = *agent.settings;
  return !settings.IsDeclared() &&
         std::ranges::any_of(settings.tenants, [&](const std::string& tenant) {
           return tenant != call.caller.tenant;
         });
}

}  // namespace

bool InProject(const Call& call, const Agent& agent) {
  const std::string_view declarer = agent.DeclaringTenant();
  if (!declarer.empty() && declarer != call.caller.tenant) return false;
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
  std::ranges::for_each(
      core.fleet().directory().IdsCalled(Directory::By::kSlug, slug, call.caller.tenant), consider);
  const auto of_another = [&](const Agent* agent) { return MayBeOfAnother(call, *agent); };
  if (!std::ranges::all_of(found, of_another)) std::erase_if(found, of_another);
  return found;
}

}  // namespace heartwatch
