#pragma once

#include "evaluator/base/json.h"
#include "exporter/healthchecks/handlers.h"

namespace heartwatch::healthchecks {

// The known fields of a request's body, checked as Healthchecks checks them, with its errors. The
// deprecated ones come as those that replace them.
absl::StatusOr<Json> ReadSent(const KeyedCall& call);

// Whether a `schedule` is cron, and not OnCalendar.
bool IsCron(std::string_view schedule);

// Each keeps its line end and the blank lines around it, so together they are the text again.
std::vector<std::string> LinesOf(std::string_view schedule);

}  // namespace heartwatch::healthchecks
