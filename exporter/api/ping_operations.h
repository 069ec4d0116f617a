#pragma once

#include "exporter/api/call.h"

namespace heartwatch::operations {

// The id of the agent of the caller's that a ping means by `name`, which is a slug or an id.
absl::StatusOr<std::string> IdMeantBy(const Call& call, const std::string& name);

// Whether it is the id, name or slug of anybody's agent, and so no secret. The caller is not told.
bool IsKnownName(const Call& call, const std::string& name);

}  // namespace heartwatch::operations
