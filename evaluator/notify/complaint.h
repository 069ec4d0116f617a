#pragma once

#include <string>

#include "evaluator/notify/markup.h"
#include "evaluator/outbox/notification.h"

// Each reason, in words.

namespace heartwatch {

// What is wrong, as a phrase to follow the agent's id.
std::string Complaint(const Evidence& evidence, const Settings& settings, const Markup& markup);

// The sentences after the complaint: what has been learned, or how the runs differ from the
// schedule.
std::string WhatHistorySays(const Evidence& evidence, const Settings& settings,
                            const Markup& markup);

// When a job's run was missed, such as "during an outage of host".
std::string DuringOutage(const std::string& cause, const Markup& markup);

// What a recovery says of the reason that ended.
std::string_view Ending(Reason reason);

}  // namespace heartwatch
