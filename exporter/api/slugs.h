#pragma once

#include "exporter/api/call.h"

// Slugs, and the projects that they are looked up in. A tenant is a project, and so is the rest of
// the fleet, without the agents that bear a tenant's name or that a tenant has declared.

namespace heartwatch {

bool InProject(const Call& call, const Agent& agent);

// Its `slug`; or else its id, without a tenant's name.
std::string SlugOf(const Agent& agent, const Config& config);

// Those in the caller's project. An agent whose id it is, and that has no other, comes first.
std::vector<const Agent*> AgentsWithSlug(const Call& call, const Core& core,
                                         const std::string& slug);

}  // namespace heartwatch
