#include <fmt/core.h>

#include "evaluator/config/audience.h"
#include "evaluator/config/reading.h"

namespace heartwatch {
namespace {

// The escalation that a layer assigns, if any.
Escalation RouteIn(const Layer& layer) {
  Settings settings;
  layer.Apply(*FindAgentKey("escalation"), settings);
  return settings.escalation;
}

bool IsOn(const Escalation& route, const std::string& receiver) {
  return route && Notifies(*route, receiver);
}

void AssignOwners(Receiver& receiver, const Config& config) {
  const std::string& name = receiver.name;
  for (const Tenant& tenant : config.tenants) {
    if (Contains(tenant.paging.receivers, name) || IsOn(tenant.escalation, name))
      receiver.tenants.push_back(tenant.name);
    receiver.follows_tenant |= Contains(tenant.notify, name);
  }
  // The operator only lends a tenant what it names for the whole fleet.
  const bool lent = IsOn(RouteIn(config.defaults), name) || IsOn(config.self.escalation, name);
  if (lent && !receiver.follows_tenant) receiver.tenants.clear();
}

bool IsOn(const Escalation& route, const Rotation& rotation) {
  return route && std::ranges::any_of(*route, [&](const Step& step) {
           return std::ranges::count(step.rotations, rotation.name, &RotationRef::name) > 0;
         });
}

void AssignOwners(Rotation& rotation, const Config& config) {
  const bool for_all = IsOn(RouteIn(config.defaults), rotation);
  rotation.lent = for_all || IsOn(config.self.escalation, rotation);
  for (const Tenant& tenant : config.tenants) {
    const bool own =
        tenant.paging.rotations.contains(rotation.name) || IsOn(tenant.escalation, rotation);
    if (own || for_all) rotation.tenants.push_back(tenant.name);
  }
}

bool RoutesEveryAgent(const Config& config) {
  for (size_t i = 0; i < config.matches.size(); ++i) {
    if (config.match_names[i] == "*" && RouteIn(config.matches[i])) return true;
  }
  return RouteIn(config.defaults) != nullptr;
}

// Any agent may register itself, so one that is no tenant's can always appear.
void RequireOperatorsReceiver(const Reading& reading) {
  const Config& config = reading.config;
  std::vector<std::string> tenants_own;
  for (const auto& [name, receiver] : config.receivers) {
    if (!receiver->pages() || receiver->follows_tenant) continue;
    if (receiver->tenants.empty()) return;
    tenants_own.push_back(name);
  }
  if (tenants_own.empty() || (RoutesEveryAgent(config) && config.self.escalation)) return;
  const std::string& owner = config.receivers.at(tenants_own[0])->tenants[0];
  for (const auto& [name, node] : reading.top.EntriesOf("tenants")) {
    if (name != owner) continue;
    node.Fail(fmt::format(
        "'{0}' hears only of its tenants' agents, which leaves nobody to page for the others and "
        "for heartwatch itself: add a receiver that is no tenant's, or share this one with "
        "'defaults: {{escalation: [{{notify: [{0}]}}]}}'",
        tenants_own[0]));
  }
}

}  // namespace

void AddReceivers(std::vector<Receiver> receivers, Reading& reading) {
  Config& config = reading.config;
  for (Receiver& receiver : receivers) {
    AssignOwners(receiver, config);
    auto& kept = config.receivers[receiver.name];
    kept = std::make_shared<const Receiver>(std::move(receiver));
  }
  for (auto& [name, rotation] : config.rotations) AssignOwners(rotation, config);
  RequireOperatorsReceiver(reading);
  if (!config.self.escalation) config.self.escalation = DefaultEscalation(config, {});
}

}  // namespace heartwatch
