#include "evaluator/config/config.h"

#include "evaluator/base/crypto.h"
#include "evaluator/policy/heartbeat.h"

namespace heartwatch {
namespace {

// The operator has a share too, and so have the agents that several tenants list.
int64_t EqualShare(int64_t whole, size_t tenants) {
  return std::max<int64_t>(whole / static_cast<int64_t>(tenants + (tenants > 1 ? 2 : 1)), 1);
}

}  // namespace

const Receiver* Config::FindReceiver(std::string_view name) const {
  const auto found = receivers.find(name);
  return found == receivers.end() ? nullptr : found->second.get();
}

// Looking up a digest tells a timing attack nothing about the secret.
const Credential* Config::FindCredential(std::string_view secret) const {
  if (secret.empty() || credentials.empty()) return nullptr;
  const auto found = credentials.find(Sha256(secret));
  return found == credentials.end() ? nullptr : &found->second;
}

std::vector<std::string> Config::SecretsAround(const std::string& agent) const {
  std::vector<std::string> all = secrets;
  if (const auto key = agent_keys.find(agent); key != agent_keys.end()) all.push_back(key->second);
  return all;
}

bool Config::IsSignInSecret(std::string_view secret) const {
  return sign_in && Sha256(secret) == sign_in->secret_digest;
}

std::vector<std::string> Config::TenantNames() const {
  std::vector<std::string> names(tenants.size());
  std::ranges::transform(tenants, names.begin(), &Tenant::name);
  return names;
}

const Tenant* Config::FindTenant(std::string_view name) const {
  const auto found = tenant_indexes.find(name);
  return found == tenant_indexes.end() ? nullptr : &tenants[found->second];
}

int64_t Config::MaxAgentsOf(std::string_view tenant) const {
  const Tenant* known = FindTenant(tenant);
  return known != nullptr && known->max_agents ? *known->max_agents
                                               : EqualShare(max_agents, tenants.size());
}

int64_t Config::MaxPushedSeriesOf(std::string_view tenant) const {
  const Tenant* known = FindTenant(tenant);
  return known != nullptr && known->max_pushed_series
             ? *known->max_pushed_series
             : EqualShare(max_pushed_series, tenants.size());
}

const Paging& Config::PagingOf(std::string_view tenant) const {
  static const Paging kNowhere;
  if (tenant.empty()) return paging;
  const Tenant* known = FindTenant(tenant);
  return known != nullptr ? known->paging : kNowhere;
}

const Tenant* Config::OwnerOf(std::string_view agent) const {
  const size_t end = agent.find(kAfterTenant);
  return end == std::string_view::npos ? nullptr : FindTenant(agent.substr(0, end));
}

std::vector<std::string> Config::TenantsOf(const std::string& agent) const {
  if (const Tenant* owner = OwnerOf(agent)) return {owner->name};
  std::vector<std::string> names;
  if (agent == kSelfId) return names;
  for (const int64_t index : tenant_globs.Match(agent)) {
    names.push_back(tenants[static_cast<size_t>(index)].name);
  }
  return names;
}

}  // namespace heartwatch
