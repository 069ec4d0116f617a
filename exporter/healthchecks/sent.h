#pragma once

#include <absl/status/statusor.h>

#include <vector>

#include "evaluator/base/json.h"

namespace heartwatch::healthchecks {

// The known fields of a request's body, checked as Healthchecks checks them, with its errors. The
// deprecated ones come as those that replace them.
absl::StatusOr<Json> ReadSent(std::string_view text);

// Whether a `schedule` is cron, and not OnCalendar.
bool IsCron(std::string_view schedule);

// Each keeps its line end and the blank lines around it, so together they are the text again.
std::vector<std::string> LinesOf(std::string_view schedule);

}  // namespace heartwatch::healthchecks
