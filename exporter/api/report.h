#pragma once

#include "evaluator/base/json.h"
#include "evaluator/store/report.h"
#include "exporter/api/call.h"

namespace heartwatch {

// The query's `from` and `to`: only as much as has passed, and as history is kept for. A date means
// midnight in `zone`.
absl::StatusOr<TimeRange> ReadReportRange(const Call& call, absl::TimeZone zone);

struct ReportPage {
  std::vector<AgentReport> reports;
  std::string next;
};

// For the first `limit` agents past `after` that were watched within the range, and that the
// query's `match` fits. They may since have been archived.
absl::StatusOr<ReportPage> ReadReportPage(const Call& call, TimeRange range,
                                          const std::string& after, size_t limit);

// The dates that a range touches. Null if it is empty.
struct ReportDays {
  Json first;
  Json last;
};
ReportDays ReportDaysOf(TimeRange range, absl::TimeZone zone);

Json ReportJson(const AgentReport& report, const ReportDays& days);

}  // namespace heartwatch
