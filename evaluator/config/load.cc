#include "evaluator/config/load.h"

#include <absl/strings/ascii.h>
#include <arpa/inet.h>
#include <fmt/core.h>
#include <unistd.h>

#include "evaluator/base/crypto.h"
#include "evaluator/base/files.h"
#include "evaluator/base/url.h"
#include "evaluator/config/agent_keys.h"
#include "evaluator/config/read_receivers.h"
#include "evaluator/policy/heartbeat.h"

namespace heartwatch {
namespace {

constexpr size_t kMaxFileBytes = 8 << 20;

constexpr std::string_view kBuiltInScaleToZero =
    "review-e,dev-e-node,dev-e-node-codex,dev-e-dotnet,dev-e-python,dev-e-python-codex,"
    "rig-planner,rig-planner-codex";

// "HOST:PORT" with a numeric host. No host means every address.
std::string ReadListen(const Node& node) {
  const std::string text = node.NonEmptyText();
  const size_t colon = text.rfind(':');
  std::string host = colon == std::string::npos ? "127.0.0.1" : text.substr(0, colon);
  if (host.empty()) host = "0.0.0.0";
  if (Lower(host) == "localhost") host = "127.0.0.1";
  const int64_t port = ParseInteger(text.substr(colon + 1)).value_or(-1);
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) != 1 || port < 0 || port > UINT16_MAX) {
    node.Fail("expected an IPv4 address and a port, such as 127.0.0.1:10042");
  }
  return fmt::format("{}:{}", host, port);
}

void AddGlobs(const Node& node, GlobSet& globs, size_t index) {
  for (const Node& item : node.Items()) {
    globs.Add(Composed(item.NonEmptyText()), static_cast<int64_t>(index));
  }
}

class Loader {
 public:
  Loader(std::string_view yaml, const ConfigSource& source)
      : source_(source),
        file_(source.file.empty() ? "configuration" : source.file, yaml, source.environment),
        environment_("environment", "", source.environment),
        flags_("command line", "", source.environment),
        top_(
            Node(file_, file_.root(), "")
                .AsFields({"listen",        "data_dir",        "external_url",    "spool_dirs",
                           "startup_grace", "ack_timeout",     "event_retention", "command_timeout",
                           "max_agents",    "allow_anonymous", "burst",           "digest_every",
                           "self",          "defaults",        "agents",          "receivers",
                           "escalations",   "maintenance",     "tokens",          "tenants"})) {}

  ConfigPtr Load() && {
    ReadPaging();
    ReadDefaults();
    ForEach("agents", &Loader::ReadAgent);
    ForEach("maintenance", &Loader::ReadMaintenance);
    ForEach("tokens", &Loader::ReadToken);
    ReadEnvironmentTokens();
    ReadSelf();
    ReadLimits();
    ReadPlaces();
    return std::make_shared<const Config>(std::move(config_));
  }

 private:
  void ForEach(std::string_view key, void (Loader::*read)(const Node&)) {
    if (const auto list = top_.Find(key)) {
      for (const Node& item : list->Items()) (this->*read)(item);
    }
  }

  [[nodiscard]] std::vector<std::pair<std::string, Node>> Named(std::string_view key) const {
    const auto mapping = top_.Find(key);
    return mapping ? mapping->Entries() : decltype(mapping->Entries())();
  }

  void ReadPaging() {
    std::vector<Receiver> receivers = ReadReceivers(top_, environment_);
    for (const Receiver& receiver : receivers) paging_.receivers.push_back(receiver.name);
    for (const auto& [name, node] : Named("escalations")) {
      paging_.escalations[name] = ReadEscalation(node, paging_);
    }
    for (const auto& [name, node] : Named("tenants")) ReadTenant(name, node);

    Step everyone;
    for (Receiver& receiver : receivers) {
      receiver.tenant_owned = std::ranges::any_of(config_.tenants, [&](const Tenant& tenant) {
        return Contains(tenant.notify, receiver.name);
      });
      if (!receiver.tenant_owned) everyone.notify.push_back(receiver.name);
      KeepOutOfLogs(receiver.secrets);
      config_.receivers[receiver.name] = std::make_shared<const Receiver>(receiver);
    }
    config_.default_escalation = std::make_shared<const std::vector<Step>>(1, everyone);
  }

  // A plain word in a URL, such as "alerts", is far more often just a word in an agent's logs.
  void KeepOutOfLogs(const std::vector<std::string>& secrets) {
    constexpr size_t kLongestWord = 11;
    std::ranges::copy_if(
        secrets, std::back_inserter(config_.secrets), [](const std::string& secret) {
          return secret.size() > kLongestWord || !std::ranges::all_of(secret, absl::ascii_islower);
        });
  }

  void ReadTenant(const std::string& name, const Node& node) {
    const Fields fields = node.AsFields({"agents", "notify"});
    AddGlobs(fields.Require("agents"), config_.tenant_globs, config_.tenants.size());
    Tenant& tenant = config_.tenants.emplace_back();
    tenant.name = name;
    for (const Node& glob : fields.Require("agents").Items()) {
      tenant.prefixes.insert(LiteralPrefix(Composed(glob.NonEmptyText())));
    }
    if (const auto notify = fields.Find("notify"))
      tenant.notify = ReadReceiverNames(*notify, paging_);
  }

  void ReadDefaults() {
    config_.self.escalation = config_.default_escalation;
    if (const auto node = top_.Find("defaults")) {
      const Fields fields = node->AsFields(AgentKeyNames());
      config_.defaults = ReadLayer(fields, fmt::format("defaults ({})", node->Place()), paging_);
      if (const auto steps = fields.Find("escalation")) {
        config_.self.escalation = ReadEscalation(*steps, paging_);
      }
    }
    for (const auto& [variable, key] :
         {std::pair{"AGENT_DOWN_THRESHOLD_SECONDS", "threshold"},
          {"AGENT_CRASHLOOP_WINDOW_SECONDS", "crashloop_window"},
          {"AGENT_CRASHLOOP_MIN_RESTARTS", "crashloop_min_restarts"}}) {
      if (const auto node = FindVariable(environment_, variable)) {
        config_.environment.push_back(
            {fmt::format("environment ({})", variable), {ReadAssignment(key, *node, paging_)}});
      }
    }
    const auto ids = FindVariable(environment_, "AGENT_SCALE_TO_ZERO_IDS");
    const std::string list = ids ? ids->Text() : std::string(kBuiltInScaleToZero);
    if (SameWord(Trim(list), "none")) return;
    for (const std::string_view id : Split(list, ',')) {
      (ids ? config_.scale_to_zero : config_.built_in_scale_to_zero).push_back(Composed(Trim(id)));
    }
  }

  void ReadAgent(const Node& node) {
    static const std::vector<std::string> kKeys = [] {
      std::vector<std::string> keys = AgentKeyNames();
      keys.insert(keys.end(), {"id", "match", "key", "key_file"});
      return keys;
    }();
    const Fields fields = node.AsFields(kKeys);
    const std::optional<Node> match = fields.Find("match");
    const std::optional<Node> key = fields.FindSecret("key");
    if (match.has_value() == fields.Find("id").has_value())
      node.Fail("give either 'id' or 'match'");
    if (match) {
      if (key) key->Fail("a key belongs to one agent: declare it with 'id'");
      AddGlobs(*match, config_.match_globs, config_.matches.size());
      const std::string origin = fmt::format("match {} ({})", match->Unexpanded(), node.Place());
      config_.matches.push_back(ReadLayer(fields, origin, paging_));
      return;
    }
    const Node name = fields.Require("id");
    const std::string id = name.Check(ParseAgentId(name.Text()));
    if (id == kSelfId) name.Fail("this id is heartwatch's own: configure it under 'self'");
    if (id.find('*') != std::string::npos) name.Fail("an id is not a glob: use 'match'");
    Layer layer = ReadLayer(fields, fmt::format("id {} ({})", id, node.Place()), paging_);
    if (!config_.declared.emplace(id, std::move(layer)).second) {
      name.Fail(fmt::format("duplicate agent '{}'", id));
    }
    if (key) config_.agent_keys[id] = AddCredential(*key, {Role::kIngest, "", id});
  }

  void ReadMaintenance(const Node& node) {
    const Fields fields = node.AsFields({"match", "cron", "timezone", "duration"});
    AddGlobs(fields.Require("match"), config_.maintenance_globs, config_.maintenance.size());
    const Node cron = fields.Require("cron");
    const auto zone = fields.Find("timezone");
    config_.maintenance.push_back(
        {cron.Check(Cron::Parse(cron.Text())),
         zone ? zone->Check(LoadZone(zone->NonEmptyText())) : absl::UTCTimeZone(),
         fields.Require("duration").AsDuration()});
  }

  std::string AddCredential(const Node& node, const Credential& credential) {
    std::string secret = node.NonEmptyText();
    if (!config_.credentials.emplace(Sha256(secret), credential).second) {
      node.Fail("duplicate: another token or key has the same value");
    }
    return secret;
  }

  void AddToken(const Node& node, const Credential& credential) {
    config_.secrets.push_back(AddCredential(node, credential));
    config_.has_tokens = true;
  }

  void ReadToken(const Node& node) {
    const Fields fields = node.AsFields({"token", "token_file", "role", "tenant"});
    Credential credential{fields.Require("role").As<Role>(), "", ""};
    if (const auto tenant = fields.Find("tenant")) {
      std::vector<std::string> names;
      for (const Tenant& known : config_.tenants) names.push_back(known.name);
      credential.tenant = tenant->OneOf(names, "tenant");
    }
    AddToken(fields.RequireSecret("token"), credential);
  }

  void ReadEnvironmentTokens() {
    const StringMap<Credential> in_file = config_.credentials;
    for (const auto& [variable, role] : {std::pair{"HEARTWATCH_ADMIN_TOKEN", Role::kAdmin},
                                         {"HEARTWATCH_INGEST_TOKEN", Role::kIngest},
                                         {"HEARTWATCH_READ_TOKEN", Role::kRead}}) {
      const auto node = FindVariable(environment_, variable);
      // The file may use the variable itself, and then its word stands.
      if (node && !in_file.contains(Sha256(node->NonEmptyText()))) AddToken(*node, {role, "", ""});
    }
  }

  void ReadSelf() {
    const auto mapping = top_.Find("self");
    if (!mapping) return;
    const Fields fields = mapping->AsFields(
        {"interval", "timeout", "packet_file", "ping_url", "ping_url_file", "escalation"});
    SelfConfig& self = config_.self;
    if (const auto node = fields.Find("interval")) self.interval = node->AsDuration(100ms);
    if (const auto node = fields.Find("timeout")) self.timeout = node->AsDuration();
    if (const auto node = fields.Find("packet_file")) self.packet_file = node->Path();
    if (const auto node = fields.Find("escalation"))
      self.escalation = ReadEscalation(*node, paging_);
    if (const auto node = fields.FindSecret("ping_url")) {
      self.ping_url = node->Url();
      KeepOutOfLogs(SecretsOfUrl(self.ping_url));
    }
  }

  void ReadLimits() {
    for (const auto& [key, member, least] :
         {std::tuple<const char*, Duration*, Duration>{"startup_grace", &config_.startup_grace, 0s},
          {"ack_timeout", &config_.ack_timeout, 1ms},
          {"event_retention", &config_.event_retention, 1s},
          {"command_timeout", &config_.command_timeout, 1ms}}) {
      if (const auto node = top_.Find(key)) *member = node->AsDuration(least);
    }
    if (const auto node = top_.Find("max_agents")) config_.max_agents = node->Integer(1);
  }

  void ReadPlaces() {
    if (const auto node = top_.Find("data_dir")) config_.data_dir = node->Path();
    if (!source_.data_dir.empty()) config_.data_dir = source_.data_dir;
    if (const auto node = top_.Find("external_url")) {
      config_.external_url = WithoutTrailingSlash(node->Url());
    }
    ForEach("spool_dirs", &Loader::ReadSpoolDir);
    if (const auto node = top_.Find("allow_anonymous")) config_.allow_anonymous = node->Bool();

    std::optional<Node> listen = top_.Find("listen");
    if (!source_.listen.empty()) {
      listen = Node(flags_, flags_.root(), "--listen").Literal(source_.listen);
    }
    if (!listen) return;
    config_.listen = ReadListen(*listen);
    if (!config_.listen.starts_with("127.") && !config_.has_tokens && !config_.allow_anonymous) {
      listen->Fail(
          "an address other than loopback needs a token (set HEARTWATCH_ADMIN_TOKEN, or 'tokens'), "
          "or 'allow_anonymous: true'");
    }
  }

  void ReadSpoolDir(const Node& node) {
    const std::string directory = WithoutTrailingSlash(node.Path());
    if (Contains(config_.spool_dirs, directory)) node.Fail("duplicate directory");
    config_.spool_dirs.push_back(directory);
  }

  const ConfigSource& source_;
  Document file_;
  Document environment_;
  Document flags_;
  Fields top_;
  Paging paging_;
  Config config_;
};

}  // namespace

Environment ProcessEnvironment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

absl::StatusOr<ConfigPtr> LoadConfig(const ConfigSource& source) {
  if (source.file.empty()) return ParseConfig("", source);
  const absl::StatusOr<std::string> yaml = ReadFile(source.file, kMaxFileBytes);
  if (!yaml.ok()) return yaml.status();
  return ParseConfig(*yaml, source);
}

absl::StatusOr<ConfigPtr> ParseConfig(std::string_view yaml, const ConfigSource& source) {
  try {
    return Loader(yaml, source).Load();
  } catch (const ConfigError& error) {
    return absl::InvalidArgumentError(error.what());
  }
}

}  // namespace heartwatch
