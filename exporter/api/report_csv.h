#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "evaluator/base/names.h"

namespace heartwatch {

// The fields of an agent in a report. All but the first are numbers, dates or null.
inline constexpr auto kReportFields =
    Names("agentId", "uptime", "incidents", "timeToAcknowledgeSeconds", "timeToRecoverSeconds",
          "runs", "failedRuns", "missedRuns", "usualDurationSeconds", "latestDurationSeconds",
          "earlierDurationSeconds", "recentDurationSeconds", "firstDay", "lastDay");

std::string ReportCsvHeading();

// `text_of` gives a field as text, which is empty for null.
std::string ReportCsvLine(const std::function<std::string(std::string_view field)>& text_of);

}  // namespace heartwatch
