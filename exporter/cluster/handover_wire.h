#pragma once

#include "evaluator/core/handover.h"
#include "exporter/http/request.h"

// A Handover between instances, as POST /-/handover. `key` is the one that they sign with.

namespace heartwatch {

// Returns whether that is settled: the leader at `url` took it, or never will.
bool SendHandover(const Handover& handover, const std::string& url, const std::string& key);

// None unless it is signed. Only then is the body read.
std::optional<Handover> ReadHandover(Request& request, const std::string& key);

}  // namespace heartwatch
