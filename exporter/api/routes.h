#pragma once

#include "exporter/api/call.h"

namespace heartwatch {

// Finds the route, checks the caller's access, and answers.
Response Route(Request& request, Backend& backend);

// For a request that reaches no route. If it was a report, its refusal leaves a trace.
void NoteUnrouted(Request& request, Backend& backend, const absl::Status& error);

// In a pattern, `*` is one segment and `**` is one or more. A trailing slash makes no difference.
bool Fits(std::string_view pattern, std::span<const std::string> path);

// Answers a scrape or a listing, unless too many are under way.
Answer AsRead(absl::FunctionRef<Answer()> handle);

}  // namespace heartwatch
