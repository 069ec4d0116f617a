#pragma once

#include "exporter/api/call.h"

// Healthchecks' Management API, as a translation onto declarations and history. A check is an
// agent.

namespace heartwatch::healthchecks {

// Whether the path is under /api/v1, /api/v2 or /api/v3.
bool Serves(const Request& request);

Response Route(Request& request, Backend& backend);

}  // namespace heartwatch::healthchecks
