#pragma once

#include <memory>
#include <optional>
#include <string>

#include "evaluator/core/core.h"

namespace heartwatch {

// What a scrape needs of one agent, copied under the lock so that it can be written out after.
struct AgentSample {
  AgentSample(const Agent& agent, const Core& core, Time now);

  std::string id;
  std::string version;
  std::shared_ptr<const Settings> settings;
  Duration age;
  Time deadline;
  std::optional<Time> heard_at;
  std::optional<Time> last_success;
  std::optional<int64_t> consecutive_failures;
  std::optional<Duration> run_duration;
  int64_t restarts_in_window;
  int64_t restarts_total;
  std::optional<Reason> reason;
  Bucket bucket;
  State state;
  Health status;
  bool suppressed;
  bool drifted;
};

}  // namespace heartwatch
