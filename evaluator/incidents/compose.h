#pragma once

#include "evaluator/fleet/fleet.h"
#include "evaluator/incidents/incident.h"
#include "evaluator/outbox/notification.h"

namespace heartwatch {

// What one receiver is to be told of an incident, as it stands now.
Notification ComposeNotification(const Incident& incident, const Recipient& recipient,
                                 Notice notice, const Config& config, const Fleet& fleet, Time now);

// A tenant's receiver may know only of that tenant's agents.
bool MayKnowOf(const Receiver& receiver, const std::string& agent, const Config& config,
               const Fleet& fleet);

}  // namespace heartwatch
