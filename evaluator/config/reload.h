#pragma once

#include <optional>
#include <string>

#include "evaluator/config/config.h"

namespace heartwatch {

// Why `next` may not replace `running` without a restart, if it may not.
std::optional<std::string> WhyNotReload(const Config& running, const Config& next);

// What `next` adds, removes and changes, as one line of bounded length with no secret in it.
std::string DescribeReload(const Config& running, const Config& next);

}  // namespace heartwatch
