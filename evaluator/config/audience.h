#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "evaluator/config/config.h"

// Who may see an agent, be told of it or change it. Tokens, escalations, the fall-back, causes,
// slugs and counts all ask here.

namespace heartwatch {

// The tenants that a token or a receiver belongs to. One with none is the operator's.
using Reader = std::span<const std::string>;

inline Reader ReaderOf(const std::string& tenant) { return {&tenant, tenant.empty() ? 0U : 1U}; }

// `tenants` are those that list the agent.
inline bool MaySee(Reader reader, const std::vector<std::string>& tenants) {
  return reader.empty() || std::ranges::find_first_of(reader, tenants) != reader.end();
}

// The tenant whose alone the agent is, or else empty.
inline const std::string& SoleTenant(const std::vector<std::string>& tenants) {
  static const std::string kNone;
  return tenants.size() == 1 ? tenants[0] : kNone;
}

// A tenant may only change what is its alone.
inline bool MayControl(const std::string& tenant, const std::vector<std::string>& tenants) {
  return tenant.empty() || SoleTenant(tenants) == tenant;
}

// The operator's receivers are no secret, but another tenant's are, and so is one that has gone.
bool MaySeeReceiver(Reader reader, const Config& config, std::string_view name);

// Beyond what it may see, a receiver hears of the agents that the operator routes to it by name.
bool MayHear(const Receiver& receiver, const Settings& agent);

// For an agent of `tenants` that nothing routes: all who may see it, at once.
Escalation DefaultEscalation(const Config& config, const std::vector<std::string>& tenants);

// Who gets a page that nobody on `route` has taken, nearest first: the agent's other receivers,
// those of `self.escalation`, and the rest of the operator's. None is in two circles.
using Circles = std::array<std::vector<std::string>, 3>;
Circles FallBackCircles(const std::vector<Step>& route, const Settings& agent,
                        const Config& config);

}  // namespace heartwatch
