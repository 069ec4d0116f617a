#pragma once

#include "evaluator/core/handover.h"
#include "exporter/http/request.h"

// Carries a Handover between instances, as POST /-/handover. `key` is their shared signing key.

namespace heartwatch {

// Returns whether the handover is settled: the leader at `url` took it, or never will.
bool SendHandover(const Handover& handover, const std::string& url, const std::string& key);

// None unless the request is signed. The body is read only after the signature is checked.
std::optional<Handover> ReadHandover(Request& request, const std::string& key);

}  // namespace heartwatch
