#pragma once

#include "evaluator/base/json.h"
#include "evaluator/config/config.h"

// A channel is a receiver that the caller may route to.

namespace heartwatch::healthchecks {

// The ids of those that an agent with these settings pages, sorted, with commas between.
std::string ChannelsOf(const Settings& settings, const Paging& paging);

// The `escalation` for "*", "", or a list of ids and names.
absl::StatusOr<Json> EscalationFor(const std::string& channels, const Paging& paging);

}  // namespace heartwatch::healthchecks
