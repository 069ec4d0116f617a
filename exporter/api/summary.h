#pragma once

#include "evaluator/base/json.h"
#include "exporter/api/call.h"

namespace heartwatch {

// The time, who is asking, and how the store and the receivers are.
Json ServiceJson(const Call& call);

}  // namespace heartwatch
