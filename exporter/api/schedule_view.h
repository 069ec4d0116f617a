#pragma once

#include "evaluator/base/json.h"
#include "evaluator/policy/settings.h"

namespace heartwatch {

// When an agent is expected to report, as of the wall time `now`.
Json ScheduleJson(const Settings& settings, Time now);

}  // namespace heartwatch
