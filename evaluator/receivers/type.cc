#include "evaluator/receivers/type.h"

#include <regex>

#include "evaluator/base/url.h"

namespace heartwatch {

std::string Matching(const Node& node, const std::string& text, const char* pattern,
                     std::string_view expected) {
  if (text.size() > 500 || !std::regex_match(text, std::regex(pattern))) node.Fail(expected);
  return text;
}

std::string ApiUrl(const Fields& keys, const std::string& usual) {
  const std::optional<Node> node = keys.Find("api_url");
  return node ? WithoutTrailingSlash(node->Url()) : usual;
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
