#include "evaluator/config/read_receivers.h"

#include <absl/strings/escaping.h>

#include <regex>

#include "evaluator/base/url.h"

namespace heartwatch {
namespace {

using enum ReceiverType;

// Shorter headers and parts of a URL are words such as "api": blanking them would garble answers.
constexpr size_t kShortestSecretPart = 6;

// The keys of each type, in the order of ReceiverType. A '*' marks a secret.
constexpr std::array<std::string_view, kNames<ReceiverType>.size()> kKeys{
    "*url mention burst digest_every",
    "*url *token channel mention api_url burst digest_every",
    "*token *user sound retry expire api_url burst digest_every",
    "*url *token burst digest_every",
    "*url *secret headers headers_file",
    "*routing_key api_url",
    "*urls",
    "repo *token api_url",
    "path",
};

void AddKeys(std::string_view words, std::vector<std::string>& keys) {
  for (const std::string_view word : Split(words, ' ')) {
    keys.emplace_back(word.substr(word.starts_with('*') ? 1 : 0));
    if (word.starts_with('*')) keys.push_back(keys.back() + "_file");
  }
}

std::string Matching(const Node& node, const std::string& text, const char* pattern,
                     std::string_view expected) {
  if (text.size() > 500 || !std::regex_match(text, std::regex(pattern))) node.Fail(expected);
  return text;
}

std::string NtfyUrl(const Node& node) {
  Url url = *ParseUrl(node.Url());
  url.path = Matching(node, WithoutTrailingSlash(url.path), ".*/[-_A-Za-z0-9]{1,64}",
                      "must end in the topic: 1 to 64 letters, digits, '-' or '_'");
  return url.Text();
}

std::string ReadMention(const Node& node, ReceiverType type) {
  std::string text = node.NonEmptyText();
  if (type == kDiscord) {
    if (IsDigits(text)) text = "<@" + text + ">";
    return Matching(node, text, R"(((<@[!&]?\d+>|@here|@everyone) *)+)",
                    "expected <@USER_ID>, <@&ROLE_ID>, @here or @everyone");
  }
  text = std::regex_replace(text, std::regex("@(here|channel|everyone)"), "<!$1>");
  if (text.find('<') == std::string::npos && !text.starts_with('@')) text = "<@" + text + ">";
  return Matching(node, text, "(<[@!][^<>]+> *)+",
                  "expected <@USER_ID>, <!subteam^GROUP_ID>, @here or @channel");
}

void ReadHeaders(const Fields& fields, Receiver& receiver) {
  const auto add = [&](const std::string& name, const Node& value) {
    const std::string header =
        Matching(value, name, R"([-!#$%&'*+.^_`|~\w]+)", "not a header name");
    receiver.headers[header] = value.NonEmptyText();
  };
  if (fields.Find("headers_file")) {
    const Node file = *fields.FindSecret("headers");
    const std::string text = file.Text();
    for (const std::string_view line : Split(text, '\n')) {
      const size_t colon = line.find(':');
      if (Trim(line).empty()) continue;
      if (colon == std::string_view::npos) file.Fail("expected 'Name: value' on each line");
      add(std::string(Trim(line.substr(0, colon))), file.Literal(line.substr(colon + 1)));
    }
  } else {
    for (const auto& [name, value] : fields.EntriesOf("headers")) add(name, value);
  }
}

void ReadUrls(const Node& node, Receiver& receiver) {
  for (const Node& item : node.Items()) {
    const std::string text = item.Text();
    for (const std::string_view line : Split(Trim(text), '\n')) {
      receiver.urls.push_back(WithoutTrailingSlash(item.Literal(line).Url()));
    }
  }
  if (receiver.urls.empty()) node.Fail("must not be empty");
}

void ReadPacing(const Fields& fields, Receiver& receiver) {
  if (const auto node = fields.Find("burst")) receiver.burst = node->Integer(1);
  if (const auto node = fields.Find("digest_every")) receiver.digest_every = node->AsDuration();
}

void ReadRequired(const Node& node, const Fields& fields, Receiver& receiver) {
  const auto secret = [&](const char* key) { return fields.RequireSecret(key).NonEmptyText(); };
  switch (receiver.type) {
    case kDiscord:
    case kWebhook:
      receiver.url = fields.RequireSecret("url").Url();
      break;
    case kNtfy:
      receiver.url = NtfyUrl(fields.RequireSecret("url"));
      break;
    case kSlack: {
      const std::optional<Node> url = fields.FindSecret("url");
      if (url.has_value() == fields.FindSecret("token").has_value()) {
        node.Fail("give either 'url', or 'token' and 'channel'");
      }
      if (url) receiver.url = url->Url();
      if (!url) receiver.channel = fields.Require("channel").NonEmptyText();
      break;
    }
    case kPushover:
      receiver.token = secret("token");
      receiver.user = secret("user");
      break;
    case kPagerDuty:
      receiver.routing_key = secret("routing_key");
      break;
    case kAlertmanager:
      ReadUrls(fields.RequireSecret("urls"), receiver);
      break;
    case kGitHub: {
      const Node repo = fields.Require("repo");
      receiver.repo =
          Matching(repo, repo.NonEmptyText(), R"([-.\w]+/[-.\w]+)", "expected OWNER/NAME");
      receiver.token = secret("token");
      break;
    }
    case kDirectory:
      receiver.path = fields.Require("path").Path();
      break;
  }
}

void ReadOptional(const Fields& fields, Receiver& receiver) {
  if (const auto node = fields.FindSecret("token")) receiver.token = node->NonEmptyText();
  if (const auto node = fields.FindSecret("secret")) receiver.secret = node->NonEmptyText();
  if (const auto node = fields.Find("api_url"))
    receiver.api_url = WithoutTrailingSlash(node->Url());
  if (const auto node = fields.Find("mention"))
    receiver.mention = ReadMention(*node, receiver.type);
  if (const auto node = fields.Find("sound")) receiver.sound = node->NonEmptyText();
  if (const auto node = fields.Find("retry")) receiver.retry = node->AsDuration(30s);
  if (const auto node = fields.Find("expire")) {
    receiver.expire = node->AsDuration(1s);
    if (receiver.expire > 3h) node->Fail("Pushover allows at most 3h");
  }
  ReadHeaders(fields, receiver);
  ReadPacing(fields, receiver);
}

Receiver ReadReceiver(const Node& node, Receiver receiver) {
  std::vector<std::string> keys{"type"};
  for (const std::string_view words : kKeys) AddKeys(words, keys);
  receiver.type = node.AsFields(keys).Require("type").As<ReceiverType>();

  keys = {"type"};
  AddKeys(kKeys[static_cast<size_t>(receiver.type)], keys);
  const Fields fields = node.AsFields(keys);
  ReadRequired(node, fields, receiver);
  ReadOptional(fields, receiver);
  return receiver;
}

void AddFromEnvironment(Document& environment, const Receiver& defaults,
                        std::vector<Receiver>& receivers) {
  const auto in_use = [&](std::string Receiver::*member, std::string_view value) {
    return std::ranges::find(receivers, value, member) != receivers.end();
  };
  const auto add = [&](const char* name, ReceiverType type) -> Receiver& {
    Receiver& receiver = receivers.emplace_back(defaults);
    receiver.name = name;
    receiver.type = type;
    return receiver;
  };
  const auto discord = FindVariable(environment, "DISCORD_ADMIN_WEBHOOK_URL");
  if (discord && !in_use(&Receiver::name, "admin") && !in_use(&Receiver::url, discord->Url())) {
    add("admin", kDiscord).url = discord->Url();
  }
  const auto ntfy = FindVariable(environment, "NTFY_URL");
  if (ntfy && !in_use(&Receiver::name, "ntfy") && !in_use(&Receiver::url, NtfyUrl(*ntfy))) {
    add("ntfy", kNtfy).url = NtfyUrl(*ntfy);
  }
  const auto token = FindVariable(environment, "PUSHOVER_TOKEN");
  const auto user = FindVariable(environment, "PUSHOVER_USER");
  if (in_use(&Receiver::name, "pushover")) return;
  if (user && !in_use(&Receiver::user, user->NonEmptyText())) {
    if (!token) user->Fail("needs PUSHOVER_TOKEN as well");
    Receiver& receiver = add("pushover", kPushover);
    receiver.token = token->NonEmptyText();
    receiver.user = user->NonEmptyText();
  } else if (token && !user && !in_use(&Receiver::token, token->NonEmptyText())) {
    token->Fail("needs PUSHOVER_USER as well");
  }
}

void CollectSecrets(Receiver& receiver) {
  std::vector<std::string>& secrets = receiver.secrets;
  secrets = {receiver.token, receiver.user, receiver.secret, receiver.routing_key};
  for (const auto& [name, value] : receiver.headers) {
    if (value.size() < kShortestSecretPart) continue;
    secrets.push_back(value);
    secrets.emplace_back(Split(value, ' ').back());  // "Bearer ..."
  }
  std::vector<std::string> urls = receiver.urls;
  if (!receiver.url.empty()) urls.push_back(receiver.url);
  for (const std::string& url : urls) {
    std::ranges::move(SecretsOfUrl(url), std::back_inserter(secrets));
  }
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
    receivers.push_back(ReadReceiver(node, defaults));
    receivers.back().name = name;
  }
  AddFromEnvironment(environment, defaults, receivers);
  std::ranges::for_each(receivers, CollectSecrets);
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
    if (part.size() < kShortestSecretPart || part == "webhooks" || part == "services") continue;
    secrets.emplace_back(part);
    if (PercentDecode(part) != part) secrets.push_back(CleanText(PercentDecode(part)));
  }
  return secrets;
}

}  // namespace heartwatch
