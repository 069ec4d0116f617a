#include "evaluator/load/load.h"

#include <absl/strings/ascii.h>
#include <arpa/inet.h>
#include <fmt/core.h>
#include <unistd.h>

#include "evaluator/base/files.h"
#include "evaluator/base/url.h"
#include "evaluator/config/reading.h"
#include "evaluator/load/draft.h"
#include "evaluator/load/includes.h"
#include "evaluator/load/read_database.h"
#include "evaluator/load/read_receivers.h"

namespace heartwatch {
namespace {

// A plain word in a URL, such as "alerts", is far more often just a word in an agent's logs.
void KeepOutOfLogs(const std::vector<std::string>& secrets, Config& config) {
  constexpr size_t kLongestWord = 11;
  std::ranges::copy_if(secrets, std::back_inserter(config.secrets), [](const std::string& secret) {
    return secret.size() > kLongestWord || !std::ranges::all_of(secret, absl::ascii_islower);
  });
}

void ReadPaging(const std::vector<Receiver>& receivers, Reading& reading) {
  Paging& paging = reading.paging;
  Config& config = reading.config;
  for (const Receiver& receiver : receivers) paging.receivers.push_back(receiver.name);
  ReadCalendars(reading);
  ReadRotations(reading);
  for (const auto& hours : reading.top.EntriesOf("hours")) {
    const std::string& name = hours.first;
    reading.Part("hours", name,
                 [&] { paging.hours[name] = ReadHours(name, hours.second, reading.zone, paging); });
  }
  for (const auto& steps : reading.top.EntriesOf("escalations")) {
    const std::string& name = steps.first;
    reading.Part("escalations", name,
                 [&] { paging.escalations[name] = ReadEscalation(steps.second, paging); });
  }
  config.paging = paging;
  ReadTenants(reading);
  for (const Receiver& receiver : receivers) KeepOutOfLogs(receiver.secrets, config);
  for (const auto& [name, calendar] : config.calendars) {
    if (!calendar.url.empty()) config.secrets.push_back(calendar.url);
  }
}

void ReadSelf(const Node& mapping, const Paging& paging, Config& config) {
  const Fields fields = mapping.AsFields(KeyNames(KeyTable::kSelf));
  SelfConfig& self = config.self;
  if (const auto node = fields.Find("interval")) self.interval = node->AsDuration(100ms);
  if (const auto node = fields.Find("timeout")) self.timeout = node->AsDuration();
  if (const auto node = fields.Find("packet_file")) self.packet_file = node->Path();
  if (const auto node = fields.Find("escalation")) self.escalation = ReadEscalation(*node, paging);
  if (const auto node = fields.FindSecret("ping_url")) {
    self.ping_url = node->Url();
    KeepOutOfLogs(SecretsOfUrl(self.ping_url), config);
  }
}

void ReadAnonymous(const Node& node, Config& config) {
  const std::optional<bool> everything = ParseBool(Trim(node.Text()));
  config.allow_anonymous = everything.value_or(false);
  config.anonymous_ingest = !everything;
  if (everything) return;
  if (!SameWord(node.Text(), Name(Role::kIngest))) node.Fail("expected true or false, or ingest");
  if (!config.has_tokens)
    node.Fail("'ingest' needs a token for all else: set HEARTWATCH_ADMIN_TOKEN, or 'tokens'");
}

void ReadService(const Fields& top, Config& config) {
  if (const auto node = top.Find("startup_grace")) config.startup_grace = node->AsDuration(0s);
  if (const auto node = top.Find("ack_timeout")) config.ack_timeout = node->AsDuration();
  if (const auto node = top.Find("event_retention")) config.event_retention = node->AsDuration(1s);
  if (const auto node = top.Find("command_timeout")) config.command_timeout = node->AsDuration();
  if (const auto node = top.Find("max_agents")) config.max_agents = node->Integer(1);
  if (const auto node = top.Find("max_tenant_history_mib"))
    config.max_tenant_history = node->Integer(1, 1 << 30) << 20;
  if (const auto node = top.Find("max_connections"))
    config.max_connections = static_cast<int>(node->Integer(8, 65'536));
  if (const auto node = top.Find("max_pushed_series")) config.max_pushed_series = node->Integer(1);
  if (const auto node = top.Find("allow_anonymous")) ReadAnonymous(*node, config);
  if (const auto node = top.Find("external_url"))
    config.external_url = WithoutTrailingSlash(node->Url());
  for (const Node& node : top.ItemsOf("spool_dirs")) {
    const std::string directory = WithoutTrailingSlash(node.Path());
    if (Contains(config.spool_dirs, directory)) node.Fail("duplicate directory");
    config.spool_dirs.push_back(directory);
  }
}

// "HOST:PORT" with a numeric host, in brackets if it is IPv6. No host means every IPv4 address.
void ReadListen(const Node& node, Config& config) {
  const std::string text = node.NonEmptyText();
  const size_t colon = text.rfind(':');
  std::string host = colon == std::string::npos ? "127.0.0.1" : text.substr(0, colon);
  if (host.empty()) host = "0.0.0.0";
  if (Lower(host) == "localhost") host = "127.0.0.1";
  const int64_t port = ParseInteger(text.substr(colon + 1)).value_or(-1);
  const bool six = host.starts_with('[') && host.ends_with(']');
  const int family = six ? AF_INET6 : AF_INET;
  in6_addr address{};
  if (inet_pton(family, (six ? host.substr(1, host.size() - 2) : host).c_str(), &address) != 1 ||
      port < 0 || port > UINT16_MAX) {
    node.Fail("expected an address and a port, such as 127.0.0.1:10042 or '[::1]:10042'");
  }
  std::array<char, INET6_ADDRSTRLEN> shortest{};
  if (six)
    host = fmt::format("[{}]", inet_ntop(family, &address, shortest.data(), shortest.size()));
  const bool loopback = host.starts_with("127.") || host == "[::1]";
  if (!loopback && !config.has_tokens && !config.allow_anonymous) {
    node.Fail(
        "an address other than loopback needs a token (set HEARTWATCH_ADMIN_TOKEN, or 'tokens'), "
        "or 'allow_anonymous: true'");
  }
  config.listen = fmt::format("{}:{}", host, port);
}

// All that instances should agree on.
void ReadShared(std::vector<Receiver> receivers, Reading& reading) {
  Config& config = reading.config;
  ReadPaging(receivers, reading);
  ReadAgents(reading);
  ReadTokens(reading);
  reading.Part("sign_in", "", [&] { ReadSignIn(reading); });
  reading.Part("self", "", [&] {
    if (const auto self = reading.top.Find("self")) ReadSelf(*self, reading.paging, config);
  });
  AddReceivers(std::move(receivers), reading);
  reading.Part("the service's settings", "", [&] { ReadService(reading.top, config); });
}

Config ReadConfig(std::string_view yaml, const ConfigSource& source) {
  Document file(source.file.empty() ? "configuration" : source.file, yaml, source.environment);
  Document environment("environment", "", source.environment);
  Document flags("command line", "", source.environment);
  const ConfigFiles files(file);
  const Fields& top = files.top();

  Reading reading{top, file, environment, ReadDefaultZone(top), {}, {}};
  Config& config = reading.config;
  config.file_is_empty = !source.file.empty() && file.root().type == YamlValue::Type::kNull;
  config.included = files.included();
  ReadShared(ReadReceivers(top, environment), reading);
  config.digest = file.digest() + environment.digest();

  // The rest may differ from one instance to the next.
  if (const auto node = top.Find("data_dir")) config.data_dir = node->Path();
  if (!source.data_dir.empty()) config.data_dir = source.data_dir;
  if (!source.listen.empty()) {
    ReadListen(Node(flags, flags.root(), "--listen").Literal(source.listen), config);
  } else if (const auto listen = top.Find("listen")) {
    ReadListen(*listen, config);
  }
  ReadDatabase(reading);
  return std::move(config);
}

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
    return std::make_shared<const Config>(ReadConfig(yaml, source));
  } catch (const ConfigError& error) {
    return absl::InvalidArgumentError(error.what());
  }
}

absl::StatusOr<ConfigPtr> ParseDraft(std::string_view yaml, const Config& running) {
  try {
    const Environment none;
    Document file("draft", yaml, none);
    file.Seal();
    Document environment("environment", "", none);
    const Fields top = Node(file, file.root(), "").AsFields(DraftSections());
    Reading reading{top, file, environment, ReadDefaultZone(top), {}, {}};
    ReadShared(ReadDraftReceivers(top, running), reading);
    Config& config = reading.config;
    config.environment = running.environment;
    config.scale_to_zero = running.scale_to_zero;
    config.built_in_scale_to_zero = running.built_in_scale_to_zero;
    return std::make_shared<const Config>(std::move(config));
  } catch (const ConfigError& error) {
    return absl::InvalidArgumentError(error.what());
  }
}

}  // namespace heartwatch
