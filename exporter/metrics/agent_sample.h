#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "evaluator/core/core.h"

namespace heartwatch {

inline constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

// What a scrape needs of one agent, copied under the lock so that it can be written out after.
// A scrape holds one for every agent, so it is small: a value that does not apply is kNoValue.
struct AgentSample {
  // What the samples of one scrape point to, as most agents share it with others.
  struct Shared {
    std::set<std::string> versions;
    std::vector<std::shared_ptr<const Settings>> settings;
  };

  // What only an agent that runs, restarts or pushes has.
  struct Activity {
    Sparse<Values> values;
    Sparse<Labels> pushed_labels;
    double run_duration = kNoValue;
    double restarts_total = 0;
  };

  AgentSample(const Agent& agent, const Core& core, Time now, Shared& shared);

  std::string id;
  const std::string& version;
  const Settings* settings;
  Sparse<Activity> activity;
  double age;
  double deadline;
  double heard_at;
  double last_success;
  double consecutive_failures;
  uint16_t restarts_in_window;
  uint16_t instances;
  std::optional<Reason> reason;
  Bucket bucket : 2;
  State state : 2;
  Health status : 2;
  bool suppressed : 1;
  bool drifted : 1;
};

}  // namespace heartwatch
