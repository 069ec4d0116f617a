#pragma once

#include <string>
#include <vector>

#include "evaluator/config/config.h"
#include "evaluator/config/node.h"

namespace heartwatch {

// Of the mapping's `timezone`, if it has one.
absl::TimeZone ReadZone(const Fields& fields, absl::TimeZone otherwise);

Hours ReadHours(const std::string& name, const Node& node, absl::TimeZone default_zone,
                const Paging& paging);
std::vector<std::string> ReadCalendarNames(const Node& node, const Paging& paging);

// The name of an escalation, or a list of steps.
Escalation ReadEscalation(const Node& node, const Paging& paging);
std::vector<std::string> ReadReceiverNames(const Node& node, const Paging& paging);
// Receivers and rotations, into a step that has nothing else.
Step ReadAddressees(const Node& node, const Paging& paging);

}  // namespace heartwatch
