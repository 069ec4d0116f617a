#pragma once

#include <optional>
#include <vector>

#include "evaluator/fleet/fleet.h"
#include "evaluator/incidents/silences.h"

namespace heartwatch {

// Scans the whole fleet for signs of a general fault, such as a cut-off.
//
// In a storm every agent asks, so an answer is cached for 1 ms per thousand agents.
class FleetScanner {
 public:
  FleetScanner(const Fleet& fleet, const Silences& silences) : fleet_(fleet), silences_(silences) {}

  // How many agents heartwatch is cut off from, if it seems to be: at least five that must run have
  // become late since anyone was last heard, and no one parent explains them all.
  std::optional<int64_t> CutOffFrom(Time now);

  // Whether the report now arriving ends a cut-off. To bound the cost, it scans only after a lull
  // that is longer than a scan.
  bool WasCutOff(Time now) {
    return now >= FreshUntil(fleet_.last_heard()) + kShortestLull && CutOffFrom(now);
  }

  // Whether a large part of the other agents fell silent along with this one.
  bool IsLateWithMany(const Agent& agent, Time now);

  // The last deadline, up to `limit`, of the jobs that were due by the end of the cause's outage
  // and have not run since. It is `now` if none is ahead.
  Time LastDeadlineBehind(const std::string& cause, Time limit, Time now);

 private:
  static constexpr Duration kShortestLull = 1s;

  [[nodiscard]] Time FreshUntil(Time now) const { return now + Duration(fleet_.size() / 1000); }

  const Fleet& fleet_;
  const Silences& silences_;
  Time not_cut_off_until_;

  Time counted_until_;
  size_t on_time_ = 0;
  std::vector<Time> late_deadlines_;  // Sorted.

  Time jobs_listed_until_;
  StringMap<std::vector<Time>> deadlines_behind_;  // By cause, each sorted.
};

}  // namespace heartwatch
