#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "evaluator/core/core.h"

namespace heartwatch {

// What a scrape needs of one agent, copied under the lock so that it can be written out after.
// A scrape holds one for every agent, so it is small: a value that does not apply is NaN.
struct AgentSample {
  // A fleet has few versions, so its samples share them.
  using Versions = std::set<std::string>;
  AgentSample(const Agent& agent, const Core& core, Time now, Versions& versions);

  std::string id;
  const std::string& version;
  std::shared_ptr<const Settings> settings;
  std::unique_ptr<const Values> values;
  Sparse<Labels> pushed_labels;
  double age;
  double deadline;
  double heard_at;
  double last_success;
  double consecutive_failures;
  double run_duration;
  double restarts_total;
  uint16_t restarts_in_window;
  uint16_t instances;
  std::optional<Reason> reason;
  Bucket bucket;
  State state;
  Health status;
  bool suppressed : 1;
  bool drifted : 1;
};

}  // namespace heartwatch
