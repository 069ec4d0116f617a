#include "exporter/kubernetes/options.h"

#include <fmt/core.h>

#include "evaluator/base/crypto.h"
#include "evaluator/base/status.h"
#include "evaluator/base/url.h"
#include "exporter/kubernetes/api_server.h"
#include "exporter/kubernetes/plan.h"

namespace heartwatch::kubernetes {
namespace {

constexpr std::string_view kServiceAccount = "/var/run/secrets/kubernetes.io/serviceaccount/";
constexpr size_t kLongestPrefix = 100;

absl::Status FindServer(Options& options) {
  const char* host = std::getenv("KUBERNETES_SERVICE_HOST");
  const char* port = std::getenv("KUBERNETES_SERVICE_PORT");
  if (options.server.empty()) {
    if (host == nullptr || port == nullptr) {
      return absl::InvalidArgumentError(
          "outside a pod, give --server, --kube-token-file and --ca-file");
    }
    const bool six = std::strchr(host, ':') != nullptr;
    options.server = fmt::format("{}{}{}:{}", six ? "[" : "", host, six ? "]" : "", port);
    if (options.token_file.empty()) options.token_file = std::string(kServiceAccount) + "token";
    if (options.ca_file.empty()) options.ca_file = std::string(kServiceAccount) + "ca.crt";
  }
  const bool has_scheme = options.server.find("://") != std::string::npos;
  const std::optional<Url> url =
      ParseUrl((has_scheme ? "" : "https://") + std::string(Trim(options.server)));
  if (!url || !url->query.empty()) {
    return absl::InvalidArgumentError("--server: expected one such as https://127.0.0.1:6443");
  }
  options.server = WithoutTrailingSlash(url->Text());
  return RequestFor(options, "").status();
}

absl::Status TidyNamespaces(std::vector<std::string>& names) {
  for (std::string& name : names) {
    name = std::string(Trim(name));
    if (name.empty() || !IsSlug(name) || Contains(name, '_')) {
      return absl::InvalidArgumentError("--namespace: expected a name of a-z, 0-9 and '-'");
    }
  }
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return absl::OkStatus();
}

// A watcher archives only what is behind its own id, so watchers of different scopes need different
// ids.
std::string IdOfScope(const Options& options) {
  std::vector<std::string> parts = options.namespaces;
  parts.insert(parts.begin(), "kubernetes");
  if (!options.selector.empty()) {
    parts.push_back(Slugify(options.selector) + "-" + Hex(Sha256(options.selector)).substr(0, 6));
  }
  return Abridged(Join(parts, "."), kMaxAgentIdBytes - kLongestPrefix);
}

absl::Status ChooseId(Options& options) {
  const absl::StatusOr<std::string> start = ParseAgentId(options.prefix + "x");
  if (!start.ok()) return Explained("--prefix", start.status());
  options.prefix = start->substr(0, start->size() - 1);
  if (options.prefix.size() > kLongestPrefix ||
      options.prefix.find_first_of("*?[") != std::string::npos) {
    return absl::InvalidArgumentError("--prefix: expected at most 100 bytes, with no * ? or [");
  }
  const absl::StatusOr<std::string> id =
      ParseAgentId(options.prefix + (options.id.empty() ? IdOfScope(options) : options.id));
  if (!id.ok()) return Explained("--id", id.status());
  if (*id == kSelfId) return absl::InvalidArgumentError("--id: that id is heartwatch's own");
  options.id = *id;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Options> Complete(Options options) {
  options.selector = std::string(Trim(options.selector));
  absl::Status status = TidyNamespaces(options.namespaces);
  status.Update(ChooseId(options));
  if (const auto zone = LoadZone(options.timezone); !zone.ok()) {
    status.Update(Explained("--timezone", zone.status()));
  }
  status.Update(FindServer(options));
  if (!status.ok()) return status;
  return options;
}

}  // namespace heartwatch::kubernetes
