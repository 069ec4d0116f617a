#include "evaluator/receivers/type.h"

#include <regex>

#include "evaluator/base/url.h"

namespace heartwatch {

std::vector<ConfigKey> ReceiverType::AllKeys() const {
  std::vector<ConfigKey> all{ConfigKey{"type", takes::OneOf(ReceiverTypeNames()),
                                       "The service that the receiver sends to."}
                                 .Required()};
  for (const ConfigKey& key : secret_keys) all.push_back(ConfigKey(key).OrFile());
  all.insert(all.end(), keys.begin(), keys.end());
  if (can.audience == Audience::kPeople) all.insert(all.end(), {BurstKey(), DigestKey()});
  if (networked) {
    all.push_back({"ca_file", takes::Path(),
                   "PEM certificates to trust in place of the system's. They are read again on "
                   "each reload."});
  }
  all.push_back(ConfigKey{"test_every", takes::Length().Or({"never"}),
                          "A receiver that has taken nothing for this long is sent a quiet test."}
                    .Default(test_every ? FormatDuration(*test_every) : "never"));
  return all;
}

std::vector<std::string> ReceiverTypeNames() {
  std::vector<std::string> names;
  for (const ReceiverType& type : ReceiverTypes()) names.push_back(type.name);
  return names;
}

ConfigKey BurstKey() {
  return ConfigKey{"burst", takes::Integer(1),
                   "How many messages people get one by one in a storm, before they get digests."}
      .Otherwise("that of the top level");
}

ConfigKey DigestKey() {
  return ConfigKey{"digest_every", takes::Length(), "How often people get a digest during a storm."}
      .Otherwise("that of the top level");
}

ConfigKey ApiUrlKey(std::string_view usual) {
  return ConfigKey{"api_url", takes::Url(), "The address of the service's API."}.Default(usual);
}

std::string Matching(const Node& node, const std::string& text, const char* pattern,
                     std::string_view expected) {
  if (text.size() > 500 || !std::regex_match(text, std::regex(pattern))) node.Fail(expected);
  return text;
}

std::string ApiUrl(const Fields& keys, std::string_view usual) {
  const std::optional<Node> node = keys.Find("api_url");
  return node ? WithoutTrailingSlash(node->Url()) : std::string(usual);
}

bool ReadByPeople(const Fields& keys) {
  const std::optional<Node> node = keys.Find("audience");
  return node && node->IndexIn({"people", "machine"}) == 0;
}

std::string OptionalSecret(const Fields& keys, const std::string& key) {
  const std::optional<Node> node = keys.FindSecret(key);
  return node ? node->NonEmptyText() : "";
}

}  // namespace heartwatch
