#pragma once

#include "evaluator/base/json.h"
#include "exporter/api/call.h"

// Turns the fields that were sent into a declaration, under the lock.

namespace heartwatch::healthchecks {

// Pages name the id, so it is made from the slug or the name. A job that has registered itself
// under that slug is the one that is meant.
std::string NewId(const Json& sent, const Call& call, const Core& core);

absl::Status WriteNew(const std::string& id, const Json& sent, const Call& call, Core& core,
                      Time now);
absl::Status Rewrite(const Agent& agent, Json sent, const Call& call, Core& core, Time now);

}  // namespace heartwatch::healthchecks
