#include "evaluator/load/read_receivers.h"

#include <absl/strings/escaping.h>

#include "evaluator/base/crypto.h"
#include "evaluator/base/url.h"
#include "evaluator/receivers/type.h"

namespace heartwatch {
namespace {

// Shorter parts of a URL are words such as "api": blanking them would garble answers.
constexpr size_t kShortestSecretPart = 6;
constexpr auto kCommonParts = Names("webhooks", "services", "Accounts", "api-version");

const std::vector<std::string> kDraftKeys{"type", "audience", "burst", "digest_every"};

std::vector<std::string> AllowedKeys(const ReceiverType& type) { return KeyNames(type.AllKeys()); }

// A misspelt `type` is an unknown key, not a missing one.
const ReceiverType& TypeOf(const Node& receiver) {
  static const std::vector<std::string> kOfAnyType = [] {
    std::vector<std::string> keys;
    for (const ReceiverType& type : ReceiverTypes()) AddMissing(AllowedKeys(type), keys);
    return keys;
  }();
  const Node name = receiver.AsFields(kOfAnyType).Require("type");
  return ReceiverTypes()[name.IndexIn(ReceiverTypeNames())];
}

void ReadPacing(const Fields& fields, Receiver& receiver) {
  if (const auto node = fields.Find("burst")) receiver.burst = node->Integer(1);
  if (const auto node = fields.Find("digest_every")) receiver.digest_every = node->AsDuration();
}

// Every text in a value, one on each line.
std::string Flattened(const Node& node) {
  std::vector<std::string> lines;
  if (node.IsMapping()) {
    for (const auto& [key, value] : node.Entries()) lines.push_back(key + ": " + Flattened(value));
  } else if (node.IsList()) {
    for (const Node& item : node.Items()) lines.push_back(Flattened(item));
  } else if (!node.IsNull()) {
    lines.emplace_back(Trim(node.Text()));
  }
  return Join(lines, "\n");
}

Receiver ReadReceiver(const ReceiverType& type, const Fields& fields, Receiver receiver) {
  receiver.type = type.name;
  receiver.can = type.can;
  type.read(fields, receiver);
  ReadPacing(fields, receiver);
  receiver.test_every = type.test_every;
  if (const auto node = fields.Find("test_every")) {
    receiver.test_every =
        SameWord(node->Text(), "never") ? std::nullopt : std::optional(node->AsDuration(1s));
  }
  if (const auto node = fields.Find("ca_file")) {
    receiver.authorities = node->Check(ReadCertificates(node->Path()));
  }
  for (const std::string& key : KeyNames(type.keys)) {
    if (const auto node = fields.Find(key)) receiver.definition[key] = Flattened(*node);
  }
  for (const ConfigKey& secret_key : type.secret_keys) {
    const std::string key(secret_key.name);
    const std::optional<Node> node = fields.FindSecret(key);
    if (!node) continue;
    for (const std::string_view line : Split(receiver.definition[key] = Flattened(*node), '\n')) {
      const std::string secret(Trim(line));
      std::ranges::move(ParseUrl(secret) ? SecretsOfUrl(secret) : std::vector{secret},
                        std::back_inserter(receiver.secrets));
    }
  }
  return receiver;
}

// The keys of the type's receiver from the environment, unless the file stands in for it.
std::optional<Fields> KeysFromEnvironment(const FromEnvironment& wanted, Document& environment,
                                          const std::vector<Receiver>& receivers) {
  if (std::ranges::count(receivers, wanted.name, &Receiver::name) > 0) return std::nullopt;
  std::map<std::string, Node, std::less<>> values;
  std::optional<Node> unused;
  std::string missing;
  for (const auto& [key, variable] : wanted.variables) {
    const std::optional<Node> node = FindVariable(environment, variable);
    if (!node) {
      missing = variable;
      continue;
    }
    const bool in_use = std::ranges::any_of(receivers, [&, &key = key](const Receiver& receiver) {
      const auto found = receiver.definition.find(key);
      return found != receiver.definition.end() &&
             WithoutTrailingSlash(found->second) == WithoutTrailingSlash(node->NonEmptyText());
    });
    if (in_use && key == wanted.variables.front().first) return std::nullopt;
    if (!in_use) unused = node;
    values.emplace(key, *node);
  }
  if (!unused) return std::nullopt;
  if (!missing.empty()) unused->Fail("needs " + missing + " as well");
  return Fields(*unused, std::move(values));
}

void AddEchoesOfSecrets(Receiver& receiver) {
  std::vector<std::string>& secrets = receiver.secrets;
  std::erase(secrets, "");
  // An echo may be escaped for JSON or for a URL.
  for (const std::string& secret : std::vector(secrets)) {
    for (const std::string& form : {Replace(secret, "/", "\\/"), PercentEncode(secret)}) {
      if (form != secret) secrets.push_back(form);
    }
  }
  std::ranges::stable_sort(secrets, std::greater(), &std::string::size);
}

}  // namespace

std::vector<Receiver> ReadReceivers(const Fields& top, Document& environment) {
  Receiver defaults;
  ReadPacing(top, defaults);
  std::vector<Receiver> receivers;
  for (const auto& [name, node] : top.EntriesOf("receivers")) {
    const ReceiverType& type = TypeOf(node);
    receivers.push_back(ReadReceiver(type, node.AsFields(AllowedKeys(type)), defaults));
    receivers.back().name = name;
  }
  for (const ReceiverType& type : ReceiverTypes()) {
    if (!type.from_environment) continue;
    if (const auto keys = KeysFromEnvironment(*type.from_environment, environment, receivers)) {
      receivers.push_back(ReadReceiver(type, *keys, defaults));
      receivers.back().name = type.from_environment->name;
      receivers.back().from_environment = true;
    }
  }
  std::ranges::for_each(receivers, AddEchoesOfSecrets);
  return receivers;
}

Json DraftOfReceiver(const Node& node) {
  const ReceiverType& type = TypeOf(node);
  const Fields fields = node.AsFields(AllowedKeys(type));
  Json draft = Json::object();
  for (const std::string& key : kDraftKeys) {
    if (const auto value = fields.Find(key)) draft[key] = value->Text();
  }
  return draft;
}

std::vector<Receiver> ReadDraftReceivers(const Fields& top, const Config& running) {
  Receiver defaults;
  ReadPacing(top, defaults);
  std::vector<Receiver> receivers;
  for (const auto& [name, node] : top.EntriesOf("receivers")) {
    const ReceiverType& type = TypeOf(node);
    const Fields fields = node.AsFields(kDraftKeys);
    Receiver& receiver = receivers.emplace_back(defaults);
    std::tie(receiver.name, receiver.type, receiver.can) = std::tie(name, type.name, type.can);
    if (ReadByPeople(fields)) receiver.can = {.audience = Audience::kPeople};
    ReadPacing(fields, receiver);
  }
  for (const auto& [name, receiver] : running.receivers) {
    if (!receiver->from_environment || std::ranges::count(receivers, name, &Receiver::name) > 0)
      continue;
    Receiver& kept = receivers.emplace_back(defaults);
    std::tie(kept.name, kept.type, kept.can) = std::tie(name, receiver->type, receiver->can);
  }
  return receivers;
}

std::vector<std::string> SecretsOfUrl(const std::string& url) {
  const Url parts = *ParseUrl(url);
  std::string rest = parts.user + "/" + parts.path + "/" + parts.query;
  std::ranges::replace_if(
      rest, [](char byte) { return byte == ':' || byte == '&' || byte == '='; }, '/');
  std::vector<std::string> secrets{url};
  if (!parts.user.empty()) secrets.push_back(absl::Base64Escape(PercentDecode(parts.user)));
  for (const std::string_view part : Split(rest, '/')) {
    if (part.size() < kShortestSecretPart || Contains(kCommonParts, part)) continue;
    secrets.emplace_back(part);
    if (PercentDecode(part) != part) secrets.push_back(CleanText(PercentDecode(part)));
  }
  return secrets;
}

}  // namespace heartwatch
