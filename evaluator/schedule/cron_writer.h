#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "evaluator/schedule/schedule.h"

namespace heartwatch {

// Five fields that every scheduler reads as `calendar`, or none if cron cannot say it.
std::optional<std::string> WriteCron(const TimeFields& calendar);

// An expression that makes `runner` start a job at exactly this interval, if there is one.
std::optional<std::string> WriteCron(Duration interval, Scheduler runner);

// Whether every cron daemon accepts the expression: no `?`, `L`, `#` or `5/10`.
bool IsPortableCron(std::string_view expression);

}  // namespace heartwatch
