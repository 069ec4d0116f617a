#pragma once

#include "evaluator/fleet/fleet.h"
#include "evaluator/incidents/incident.h"
#include "evaluator/outbox/notification.h"

namespace heartwatch {

// What one receiver is to be told of an incident, as it stands now.
Notification ComposeNotification(const Incident& incident, const Recipient& recipient,
                                 Notice notice, const Config& config, const Fleet& fleet, Time now);

}  // namespace heartwatch
