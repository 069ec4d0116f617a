#pragma once

#include "exporter/api/call.h"

namespace heartwatch {

// Finds the route, checks the caller's access, and answers.
Response Route(Request& request, Backend& backend);

}  // namespace heartwatch
