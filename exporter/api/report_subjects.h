#pragma once

#include "evaluator/store/report.h"
#include "exporter/api/call.h"

namespace heartwatch {

// Whom a report is about: the first `most` agents past `after`, by id, that the query's `match`
// fits and that were watched within the range. Their history is in the store when this returns.
absl::StatusOr<std::vector<ReportSubject>> FindReportSubjects(const Call& call, TimeRange range,
                                                              const std::string& after,
                                                              size_t most);

}  // namespace heartwatch
