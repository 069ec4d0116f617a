#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "evaluator/schedule/schedule.h"

namespace heartwatch {

// Five fields that every scheduler reads as `calendar`, or none if cron cannot say it.
std::optional<std::string> WriteCron(const TimeFields& calendar);

// An expression by which `runner` starts a job exactly so often, if it has one.
std::optional<std::string> WriteCron(Duration interval, Scheduler runner);

// Whether any cron daemon takes it: no `?`, `L`, `#` or `5/10`.
bool IsPortableCron(std::string_view expression);

}  // namespace heartwatch
