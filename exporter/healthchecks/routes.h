#pragma once

#include "exporter/api/router.h"

namespace heartwatch::healthchecks {

// Healthchecks' Management API, as a translation onto declarations and history. A check is an
// agent.
Api ManagementApi();

}  // namespace heartwatch::healthchecks
