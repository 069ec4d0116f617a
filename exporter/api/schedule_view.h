#pragma once

#include "evaluator/base/clock.h"
#include "evaluator/base/json.h"
#include "evaluator/policy/agent.h"

namespace heartwatch {

// When an agent is expected to report.
void AppendSchedule(std::string& json, const Agent& agent, const Clock& clock, Time now);

// The settings that would give it the schedule that its runs show, in `zone`. Null if none would.
Json LearnedSettings(const Agent& agent, absl::TimeZone zone, const Clock& clock);

// By scheduler, what makes it start a job when that is expected. None, where it cannot.
Json CronLinesJson(const Settings& settings);

}  // namespace heartwatch
