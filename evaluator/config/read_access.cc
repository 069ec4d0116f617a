#include <fmt/core.h>

#include "evaluator/base/crypto.h"
#include "evaluator/config/reading.h"

namespace heartwatch {
namespace {

// So that a tenant's admin cannot flood a receiver that it shares.
constexpr Duration kTenantsShortestRepeat = 1min;
constexpr size_t kTenantsMostSteps = 20;

void AddToken(Config& config, const Node& secret, const Credential& credential) {
  config.secrets.push_back(AddCredential(config, secret, credential));
  config.has_tokens = true;
}

void ReadToken(Config& config, const Node& node) {
  const Fields fields = node.AsFields({"token", "token_file", "role", "tenant", "name"});
  Credential credential{fields.Require("role").As<Role>(), "", ""};
  if (const auto name = fields.Find("name")) credential.name = Shorten(name->NonEmptyText(), 100);
  if (const auto tenant = fields.Find("tenant")) {
    std::vector<std::string> names;
    for (const Tenant& known : config.tenants) names.push_back(known.name);
    credential.tenant = tenant->OneOf(names, "tenant");
  }
  AddToken(config, fields.RequireSecret("token"), credential);
}

// A tenant could write out any escalation of its own receivers, so it may name those too.
Paging ReadRoutes(const Fields& tenant, const std::vector<std::string>& notify, const Paging& all) {
  Paging own{notify, all.hours};
  own.shortest_repeat = kTenantsShortestRepeat;
  own.most_steps = kTenantsMostSteps;
  if (const auto more = tenant.Find("receivers")) {
    AddMissing(ReadReceiverNames(*more, all), own.receivers);
  }
  const auto is_own = [&](const Step& step) {
    return std::ranges::all_of(step.notify,
                               [&](auto& name) { return Contains(own.receivers, name); });
  };
  for (const auto& [name, steps] : all.escalations) {
    if (std::ranges::all_of(*steps, is_own)) own.escalations[name] = steps;
  }
  for (const Node& node : tenant.ItemsOf("escalations")) {
    own.escalations.insert(
        *all.escalations.find(node.OneOf(KeysOf(all.escalations), "escalation")));
  }
  return own;
}

void ReadTenant(const std::string& name, const Node& node, Reading& reading) {
  Config& config = reading.config;
  const Fields fields = node.AsFields({"agents", "notify", "receivers", "escalation", "escalations",
                                       "max_agents", "max_pushed_series"});
  Tenant tenant{name, {}, {name + std::string(kAfterTenant)}, {}};
  for (const Node& globs : fields.ItemsOf("agents")) {
    for (const std::string& glob : AddGlobs(globs, config.tenant_globs, config.tenants.size())) {
      tenant.prefixes.insert(LiteralPrefix(glob));
    }
  }
  if (const auto notify = fields.Find("notify"))
    tenant.notify = ReadReceiverNames(*notify, reading.paging);
  tenant.paging = ReadRoutes(fields, tenant.notify, reading.paging);
  if (const auto steps = fields.Find("escalation")) {
    tenant.escalation = ReadEscalation(*steps, reading.paging);
    tenant.defaults = {Source::kTenant,
                       fmt::format("tenant {} ({})", name, steps->Place()),
                       {{FindAgentKey("escalation"), tenant.escalation, ""}}};
  }
  if (const auto most = fields.Find("max_agents")) tenant.max_agents = most->Integer(1);
  if (const auto most = fields.Find("max_pushed_series"))
    tenant.max_pushed_series = most->Integer(1);
  config.tenant_indexes.emplace(name, config.tenants.size());
  config.tenants.push_back(std::move(tenant));
}

}  // namespace

std::string AddCredential(Config& config, const Node& secret, const Credential& credential) {
  std::string text = secret.NonEmptyText();
  secret.Claim("token or key", text);
  config.credentials.emplace(Sha256(text), credential);
  return text;
}

void ReadTenants(Reading& reading) {
  for (const auto& tenant : reading.top.EntriesOf("tenants")) {
    reading.Part("tenants", tenant.first,
                 [&] { ReadTenant(tenant.first, tenant.second, reading); });
  }
}

void ReadTokens(Reading& reading) {
  Config& config = reading.config;
  for (const Node& node : reading.top.ItemsOf("tokens")) ReadToken(config, node);

  const StringMap<Credential> in_file = config.credentials;
  for (const auto& [variable, role] : {std::pair{"HEARTWATCH_ADMIN_TOKEN", Role::kAdmin},
                                       {"HEARTWATCH_INGEST_TOKEN", Role::kIngest},
                                       {"HEARTWATCH_READ_TOKEN", Role::kRead}}) {
    const auto node = FindVariable(reading.environment, variable);
    // The file may use the variable itself, and then its word stands.
    if (node && !in_file.contains(Sha256(node->NonEmptyText())))
      AddToken(config, *node, {role, "", ""});
  }
}

}  // namespace heartwatch
