#pragma once

#include "evaluator/inquiry/forecast.h"
#include "evaluator/inquiry/viewer.h"
#include "evaluator/store/past.h"

// Puts a past, present or forecast incident into sentences. They name nothing that the viewer may
// not see.

namespace heartwatch {

using Sentences = std::vector<std::string>;

// When and why it went down, what was done about it, and how it ended.
Sentences CourseInWords(const Episode& episode, const Viewer& viewer);

// `ends` is when a hold that is still in force will end, if that is known.
std::string HoldInWords(const PastHold& hold, const Viewer& viewer, Time ends = kNever);

// `about` is the agent that is asked about. Messages about any other are about its cause.
Sentences ToldInWords(std::span<const PastNotification> told, const std::string& about,
                      const Viewer& viewer);

Sentences ForecastInWords(const Forecast& forecast, const std::string& about, const Viewer& viewer);

std::string RunInWords(const EndedRun& run, const Viewer& viewer);

}  // namespace heartwatch
