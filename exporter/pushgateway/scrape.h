#pragma once

#include "evaluator/push/group.h"
#include "exporter/http/response.h"

namespace heartwatch::push {

// The gauges with the group's two times.
Metrics TimesOf(const Group& group);

// Writes each family once, with the series of all groups. The operator's scrape has those of every
// tenant, so it asks to `name_tenants`.
void WriteScrape(std::span<const Group> groups, bool name_tenants, const Sink& sink);

}  // namespace heartwatch::push
