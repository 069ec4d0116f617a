#pragma once

#include "exporter/api/call.h"

namespace heartwatch {

// Whether the request was meant as a report, by its path alone.
bool IsReport(const Request& request);

// Lists and logs one refused report of the request. Who sent it is worked out from the request, as
// the caller may never have been admitted.
void TraceRefusal(const Call& call, const absl::Status& error);

}  // namespace heartwatch
