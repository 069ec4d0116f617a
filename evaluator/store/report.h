#pragma once

#include <string>
#include <vector>

#include "evaluator/config/config.h"
#include "evaluator/fleet/availability.h"
#include "evaluator/store/tallies.h"

namespace heartwatch {

// What only the core knows of an agent, in wall times.
struct ReportSubject {
  std::string agent;
  std::optional<Time> known_since;  // None if it is archived.
  bool has_runs = false;
  std::optional<PastEvent> standing;  // That it is down or paused, which may predate all history.
};

struct AgentReport {
  std::string agent;
  Availability availability;
  RunCounts counts;
  RunDurations durations;
};

// Any thread may call it. An agent whose history was cut at a limit, its own or that of its tenant
// in `config`, is reported on from the cut.
absl::StatusOr<std::vector<AgentReport>> ReadReport(const std::string& address,
                                                    std::span<const ReportSubject> subjects,
                                                    TimeRange range, const Config& config = {});

}  // namespace heartwatch
