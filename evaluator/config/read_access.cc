#include <fmt/core.h>

#include <absl/strings/ascii.h>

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

// Empty if the mapping names none.
std::string ReadTenantName(const Fields& fields, const Config& config) {
  const std::optional<Node> tenant = fields.Find("tenant");
  return tenant ? tenant->OneOf(config.TenantNames(), "tenant") : "";
}

void ReadToken(Config& config, const Node& node) {
  const Fields fields = node.AsFields(KeyNames(KeyTable::kToken));
  Credential credential{fields.Require("role").As<Role>(), ReadTenantName(fields, config), ""};
  if (const auto name = fields.Find("name")) credential.name = Shorten(name->NonEmptyText(), 100);
  AddToken(config, fields.RequireSecret("token"), credential);
}

Grant ReadGrant(const Node& node, const Config& config) {
  const Fields fields = node.AsFields(KeyNames(KeyTable::kGrant));
  Grant grant{fields.Require("role").As<Role>(), ReadTenantName(fields, config)};
  if (!Includes(grant.role, Role::kRead)) node.Fail("a person's role is read, responder or admin");
  if (const auto group = fields.Find("group")) grant.group = Composed(group->NonEmptyText());
  if (const auto user = fields.Find("user")) grant.user = Lower(Composed(user->NonEmptyText()));
  if (grant.group.empty() && grant.user.empty())
    node.Fail("give a 'group' or a 'user', which is \"*\" for anyone who has signed in");
  return grant;
}

std::string ReadHeaderName(const Node& node) {
  std::string name = node.NonEmptyText();
  const auto fits = [](char letter) {
    return absl::ascii_isalnum(static_cast<unsigned char>(letter)) || letter == '-' ||
           letter == '_';
  };
  if (!std::ranges::all_of(name, fits) || Lower(name) == "authorization")
    node.Fail("expected a header's name, such as X-Forwarded-Email");
  return name;
}

// Those who may give a grant are the administrators of the whole fleet.
std::string WhomToAsk(const std::vector<Grant>& grants) {
  std::vector<std::string> admins;
  for (const Grant& grant : grants) {
    if (grant.role != Role::kAdmin || !grant.tenant.empty()) continue;
    if (!grant.group.empty()) AddMissing({"someone in the group " + grant.group}, admins);
    if (grant.group.empty() && OnlyMatch(grant.user)) AddMissing({grant.user}, admins);
  }
  return admins.empty() ? "whoever runs heartwatch" : Join(admins, " or ");
}

// A tenant could write out any escalation of its own receivers, so it may name those too.
Paging ReadRoutes(const Fields& tenant, const std::vector<std::string>& notify, const Paging& all) {
  Paging own{notify, all.hours, all.calendars};
  own.shortest_repeat = kTenantsShortestRepeat;
  own.most_steps = kTenantsMostSteps;
  if (const auto more = tenant.Find("receivers")) {
    const Step named = ReadAddressees(*more, all);
    AddMissing(named.PossibleReceivers(), own.receivers);
    for (const RotationRef& rotation : named.rotations)
      own.rotations[rotation.name] = rotation.receivers;
  }
  const auto is_own = [&](const Step& step) {
    return std::ranges::all_of(step.notify,
                               [&](auto& name) { return Contains(own.receivers, name); }) &&
           std::ranges::all_of(step.rotations,
                               [&](auto& one) { return own.rotations.contains(one.name); });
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
  const Fields fields = node.AsFields(KeyNames(KeyTable::kTenant));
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

void ReadSignIn(Reading& reading) {
  const std::optional<Node> node = reading.top.Find("sign_in");
  if (!node) return;
  Config& config = reading.config;
  const Fields fields = node->AsFields(KeyNames(KeyTable::kSignIn));
  SignIn sign_in;
  const Node secret = fields.RequireSecret("secret");
  const std::string text = config.secrets.emplace_back(secret.NonEmptyText());
  secret.Claim("token or key", text);
  sign_in.secret_digest = Sha256(text);
  if (const auto name = fields.Find("user_header")) sign_in.user_header = ReadHeaderName(*name);
  if (const auto name = fields.Find("groups_header")) sign_in.groups_header = ReadHeaderName(*name);
  for (const Node& grant : fields.Require("grants").Items())
    sign_in.grants.push_back(ReadGrant(grant, config));
  const std::optional<Node> contact = fields.Find("contact");
  sign_in.contact = contact ? contact->NonEmptyText() : WhomToAsk(sign_in.grants);
  config.sign_in = std::move(sign_in);
  config.has_tokens = true;
}

void ReadTokens(Reading& reading) {
  Config& config = reading.config;
  for (const Node& node : reading.top.ItemsOf("tokens")) ReadToken(config, node);

  const StringMap<Credential> in_file = config.credentials;
  for (const auto& [variable, role] : {std::pair{"HEARTWATCH_ADMIN_TOKEN", Role::kAdmin},
                                       {"HEARTWATCH_INGEST_TOKEN", Role::kIngest},
                                       {"HEARTWATCH_READ_TOKEN", Role::kRead},
                                       {"HEARTWATCH_WATCHER_TOKEN", Role::kWatcher}}) {
    const auto node = FindVariable(reading.environment, variable);
    // The file may use the variable itself, and then its word stands.
    if (node && !in_file.contains(Sha256(node->NonEmptyText())))
      AddToken(config, *node, {role, "", ""});
  }
}

}  // namespace heartwatch
