#pragma once

#include "evaluator/store/history.h"
#include "exporter/api/call.h"

namespace heartwatch::operations {

// None for a tenant, as for the next: they tell of the whole fleet.
std::vector<ReceiverStatus> Receivers(const Call& call);
std::vector<prometheus::MetricFamily> OwnMetrics(const Call& call);

// How many agents a scan could give, to make room by. It is not for a tenant's eyes.
size_t MostAgents(const Call& call);

// Failed attempts are not stored, so those of a queued notification come from the outbox. `rows`
// are ones that the caller may see.
void AddAttempts(const Call& call, std::vector<PastNotification>& rows);

// The days of those calendars, each of which the caller must be able to name.
absl::StatusOr<SharedSpans> DaysOff(const Call& call, const std::vector<std::string>& names,
                                    absl::TimeZone zone);

// Says what changed. A tenant may not.
absl::StatusOr<std::string> Reload(const Call& call);

}  // namespace heartwatch::operations
