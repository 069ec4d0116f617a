#include "evaluator/load/read_database.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <libpq-fe.h>

#include "evaluator/base/url.h"

namespace heartwatch {
namespace {

// An `@` or a `/` in a password spills the rest of it into these, which errors quote.
bool HoldsSpiltPassword(std::string_view keyword, std::string_view value) {
  if (keyword == "port") return value.find_first_not_of("0123456789,") != std::string_view::npos;
  return (keyword == "host" || keyword == "dbname") && Contains(value, '@');
}

// libpq's own complaint would quote the password. Whichever of its forms was given, the result is a
// URL, which tells it from the path of a SQLite file.
void ReadDatabaseUrl(const Node& node, Config& config) {
  const std::string text = node.NonEmptyText();
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(text.c_str(), nullptr), &PQconninfoFree);
  const char* expected =
      "expected a URL such as postgresql://user:password@host/database, with only libpq's "
      "parameters; in a password, write @ as %40, / as %2F and % as %25";
  if (!options) node.Fail(expected);
  std::vector<std::string> parameters;
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    if (option->val == nullptr) continue;
    if (HoldsSpiltPassword(option->keyword, option->val)) node.Fail(expected);
    if (option->dispchar[0] == '*' && option->val[0] != '\0')
      config.secrets.emplace_back(option->val);
    parameters.push_back(fmt::format("{}={}", option->keyword, PercentEncode(option->val)));
  }
  config.secrets.push_back(text);
  config.database_url = "postgresql://?" + Join(parameters, "&");
}

// A bare IP address, as Kubernetes gives a pod's, as the host of a URL.
std::optional<std::string> HostOfAddress(const std::string& text) {
  in6_addr parsed{};
  if (inet_pton(AF_INET, text.c_str(), &parsed) == 1) return text;
  if (inet_pton(AF_INET6, text.c_str(), &parsed) == 1) return "[" + text + "]";
  return std::nullopt;
}

}  // namespace

void ReadDatabase(Reading& reading) {
  Config& config = reading.config;
  std::optional<Node> node = reading.top.FindSecret("database_url");
  if (!node) node = FindVariable(reading.environment, kDatabaseVariable);
  if (node) ReadDatabaseUrl(*node, config);

  node = reading.top.Find("advertise_url");
  if (!node) node = FindVariable(reading.environment, "HEARTWATCH_ADVERTISE_URL");
  if (!node) return;
  const std::optional<std::string> host = HostOfAddress(node->NonEmptyText());
  const std::string port = config.listen.substr(config.listen.rfind(':'));
  const Url url = *ParseUrl(host ? "http://" + *host + port : node->Url());
  if (url.path != "/" || !url.query.empty() || !url.user.empty())
    node->Fail("expected only a scheme, a host and a port, such as http://192.0.2.11:10042");
  config.advertise_url = WithoutTrailingSlash(url.Text());
}

}  // namespace heartwatch
