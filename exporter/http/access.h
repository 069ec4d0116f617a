#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string>

#include "evaluator/base/secrets.h"
#include "evaluator/config/audience.h"
#include "evaluator/policy/heartbeat.h"
#include "exporter/http/request.h"

namespace heartwatch {

// Somebody whom the proxy has signed in.
struct Person {
  std::vector<Grant> grants;
  std::vector<std::string> tenants;  // Those that its grants confine it to, if they all do.
};

// Who is asking. A person's `role` is their highest, and their `tenant` is one for which they may
// do what the route does: it is empty only if they may do that for the whole fleet.
struct Caller : Credential {
  std::string secret;  // Empty if anonymous.
  std::shared_ptr<const Person> person{};
  Role needs = Role::kIngest;  // That of the route.

  // What to blank in its text. A job's output often shows the URL that it reports to.
  [[nodiscard]] Secrets secrets() const { return {&secret, 1}; }

  // For some agents at least.
  [[nodiscard]] bool Has(Role needed) const { return Includes(role, needed); }

  [[nodiscard]] Reader reader() const { return person ? person->tenants : ReaderOf(tenant); }
  [[nodiscard]] bool SeesAll() const { return reader().empty(); }

  // `tenants` are those that list an agent.
  [[nodiscard]] bool Sees(const std::vector<std::string>& tenants) const {
    return MaySee(reader(), tenants);
  }
  [[nodiscard]] bool May(Role needed, const std::vector<std::string>& tenants) const;
  [[nodiscard]] bool Controls(const std::vector<std::string>& tenants) const {
    return May(needs, tenants);
  }
  [[nodiscard]] bool MayManage(const Settings& settings) const {
    return May(Role::kAdmin, settings.tenants);
  }
  // The tenant in whose name it changes an agent that it controls, or nothing for the operator.
  [[nodiscard]] std::string ActsAs(const std::vector<std::string>& tenants) const {
    return tenant.empty() ? "" : SoleTenant(tenants);
  }
  // The tenants for which it may do what the route does. None means the whole fleet.
  [[nodiscard]] std::vector<std::string> ActingTenants() const;

  // Fits it to a route, and returns whether it may use that at all.
  bool TakeRole(Role needed);

  // For an event: the person's or the token's name, or else what kind of caller it is.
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
