#pragma once

#include "exporter/api/call.h"

namespace heartwatch {

// Those that the caller may see, newest first. With an `agent`, only its own.
std::vector<Refusals::Entry> VisibleRefusals(const Call& call, const std::string& agent = "");

}  // namespace heartwatch
