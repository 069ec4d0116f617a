#include "exporter/http/access.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include "evaluator/base/url.h"

namespace heartwatch {
namespace {

std::string HostOf(const std::string& url) { return Lower(ParseUrl(url).value_or(Url()).host); }

// Any other name may have been pointed at this machine by a web page.
bool IsLoopbackHost(std::string_view header) {
  const std::string host =
      Lower(header.ends_with(']') ? header : header.substr(0, header.rfind(':')));
  const bool numeric = host.find_first_not_of("0123456789.") == std::string::npos;
  return host.empty() || host == "localhost" || host == "[::1]" ||
         (numeric && host.starts_with("127."));
}

// A proxy on this machine would make every visitor an administrator.
bool CameThroughProxy(const Request& request) {
  return !request.Header("X-Forwarded-For").empty() || !request.Header("Forwarded").empty();
}

}  // namespace

bool Caller::May(Role needed, const std::vector<std::string>& tenants) const {
  if (!person) return Has(needed) && MayControl(tenant, tenants);
  return std::ranges::any_of(person->grants, [&](const Grant& grant) {
    return Includes(grant.role, needed) && MayControl(grant.tenant, tenants);
  });
}

std::vector<std::string> Caller::ActingTenants() const {
  std::vector<std::string> tenants;
  if (May(needs, {})) return tenants;
  if (!person) return {tenant};
  for (const Grant& grant : person->grants) {
    if (Includes(grant.role, needs)) AddMissing({grant.tenant}, tenants);
  }
  return tenants;
}

bool Caller::TakeRole(Role needed) {
  if (!Has(needed)) return false;
  needs = needed;
  if (person) tenant = May(needed, {}) ? "" : ActingTenants().front();
  return true;
}

std::string Caller::Who() const {
  if (!name.empty()) return name;
  if (secret.empty()) return "anonymous";
  if (!agent.empty()) return "its own key";
  return fmt::format("{} {} token{}{}", role == Role::kIngest || role == Role::kAdmin ? "an" : "a",
                     Name(role), tenant.empty() ? "" : " of ", tenant);
}

std::string PresentedSecret(const Request& request) {
  const std::string_view header = request.Header("Authorization");
  const size_t space = header.find(' ');
  if (space == std::string_view::npos) return "";
  const std::string_view scheme = header.substr(0, space);
  const std::string_view value = Trim(header.substr(space));
  if (SameWord(scheme, "Bearer")) return std::string(value);
  std::string pair;
  if (!SameWord(scheme, "Basic") || !absl::Base64Unescape({value.data(), value.size()}, &pair)) {
    return "";
  }
  const size_t colon = pair.find(':');
  return colon == std::string::npos ? "" : pair.substr(colon + 1);
}

absl::StatusOr<Caller> AdmitAnyone(const Request& request, const Config& config) {
  // A header that is missing could have been a token, or the mark of a proxy.
  if (!request.CheckHeaders().ok() && (config.has_tokens || !config.allow_anonymous)) {
    return request.CheckHeaders();
  }
  if (config.anonymous_ingest && PresentedSecret(request).empty())
    return Caller{{Role::kIngest, "", ""}, ""};
  if (config.has_tokens) {
    return absl::UnauthenticatedError(PresentedSecret(request).empty() ? "a token is required"
                                                                       : "unknown token");
  }
  if (!config.allow_anonymous &&
      (!IsLoopbackHost(request.Header("Host")) || CameThroughProxy(request))) {
    return absl::PermissionDeniedError(
        "a foreign Host name, or a proxy: reach heartwatch as 127.0.0.1 or localhost, or configure "
        "a token");
  }
  return Caller{{Role::kAdmin, "", ""}, ""};
}

absl::Status CheckSameSite(const Request& request, const Config& config) {
  const std::string_view site = request.Header("Sec-Fetch-Site");
  const std::string_view origin = request.Header("Origin");
  bool same = site == "same-origin" || site == "none";
  if (site.empty()) {
    // Browsers send Sec-Fetch-Site only over HTTPS and to loopback.
    const std::string host = origin.empty() ? "" : HostOf(std::string(origin));
    same = origin.empty() || (!host.empty() && (host == Lower(request.Header("Host")) ||
                                                host == HostOf(config.external_url)));
  }
  return same ? absl::OkStatus() : absl::PermissionDeniedError("cross-site requests are refused");
}

absl::Status MayReport(const Caller& caller, const Heartbeat& beat, const Config& config) {
  const std::string& id = beat.agent_id;
  if (id == kSelfId) return SelfIdRefusal();
  if (!caller.agent.empty() && caller.agent != id) {
    return absl::PermissionDeniedError("agent_id: this key is for another agent");
  }
  if (caller.secret.empty() && !config.agent_keys.empty() && config.agent_keys.contains(id)) {
    return absl::UnauthenticatedError("agent_id: this agent has a key, which is required");
  }
  if (caller.tenant.empty()) return absl::OkStatus();
  const std::vector<std::string> tenants = config.TenantsOf(id);
  // A person may see more than they may report for.
  if (!MaySee(caller.ActingTenants(), tenants)) {
    return absl::PermissionDeniedError("agent_id: not one of this tenant's agents");
  }
  if (beat.snooze && !caller.Controls(tenants)) {
    return absl::PermissionDeniedError("snooze: another tenant also lists this agent");
  }
  return absl::OkStatus();
}

}  // namespace heartwatch
