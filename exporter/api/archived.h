#pragma once

#include "exporter/api/call.h"

namespace heartwatch {

// For an id that the core does not watch: OK if it has a history that the caller may see. Another
// tenant's looks the same as none.
absl::Status FindArchived(const Call& call, const std::string& id);

}  // namespace heartwatch
