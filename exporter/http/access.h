#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "evaluator/base/secrets.h"
#include "evaluator/config/audience.h"
#include "evaluator/policy/heartbeat.h"
#include "exporter/http/request.h"

namespace heartwatch {

// Who is asking.
struct Caller : Credential {
  std::string secret;  // Empty if anonymous.

  // What to blank in its text. A job's output often shows the URL that it reports to.
  [[nodiscard]] Secrets secrets() const { return {&secret, 1}; }

  [[nodiscard]] bool Has(Role needed) const { return role == needed || role == Role::kAdmin; }

  // `tenants` are those that list an agent.
  [[nodiscard]] bool Sees(const std::vector<std::string>& tenants) const {
    return MaySee(ReaderOf(tenant), tenants);
  }
  [[nodiscard]] bool Controls(const std::vector<std::string>& tenants) const {
    return MayControl(tenant, tenants);
  }
  [[nodiscard]] bool MayManage(const Settings& settings) const {
    return role == Role::kAdmin && Controls(settings.tenants);
  }

  // For an event: its token's name, or else what kind of caller it is.
  [[nodiscard]] std::string Who() const;
};

// In the Authorization header: a bearer token, or the password of Basic authentication.
std::string PresentedSecret(const Request& request);

// With no tokens configured, anyone is an administrator, as long as the Host header shows that they
// meant to reach this machine. With tokens, `allow_anonymous: ingest` lets anyone report.
absl::StatusOr<Caller> AdmitAnyone(const Request& request, const Config& config);

// Refuses what a browser sends on behalf of another site.
absl::Status CheckSameSite(const Request& request, const Config& config);

absl::Status MayReport(const Caller& caller, const Heartbeat& beat, const Config& config);

}  // namespace heartwatch
