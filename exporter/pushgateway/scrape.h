#pragma once

#include "evaluator/push/group.h"
#include "exporter/http/response.h"

namespace heartwatch::push {

// The gauges push_time_seconds and push_failure_time_seconds of the group.
Metrics TimesOf(const Group& group);

// Writes each family once, with the series of all groups. `name_tenants` adds the tenant label, for
// the operator's scrape, which has every tenant's series.
void WriteScrape(std::span<const Group> groups, bool name_tenants, const Sink& sink);

}  // namespace heartwatch::push
