#pragma once

#include <absl/functional/function_ref.h>

#include "evaluator/fleet/logbook.h"
#include "evaluator/store/database.h"
#include "evaluator/store/durations.h"

namespace heartwatch {

// A lost run counts as failed. A missed one is not among `runs`.
struct RunCounts {
  int64_t runs = 0;
  int64_t failed = 0;
  int64_t missed = 0;
};

struct TalliedRuns {
  RunCounts counts;
  std::vector<TimedRun> timed;
  bool any_untimed = false;  // It had no start, or was tallied by 0.2.0.
};

// Counts runs exactly over any range, long after their own rows have gone.
//
// A row sums up to 200 runs of one agent within a day, and has a mark of a few bytes for each: its
// time, its outcome and how long it took.
class Tallies {
 public:
  explicit Tallies(Database& database);

  void Add(std::string_view agent, std::span<const RunRow> runs);

  // Counts from `from` up to, but not including, `to`. The timed runs start at `timed_from`, which
  // is no later.
  TalliedRuns Read(std::string_view agent, Time timed_from, Time from, Time to);

  // 0.2.0 tallied a lost run as failed.
  struct Mark {
    Time at;
    RunOutcome outcome = RunOutcome::kSucceeded;
    std::optional<Duration> took;  // Or until it was lost.
  };
  void ForEach(std::string_view agent, Time from, Time to,
               absl::FunctionRef<void(const Mark&)> visit);

  // An agent that has as many rows as it may has lost those before. For any other it is kAtOnce.
  Time WholeFrom(std::string_view agent);

 private:
  Statement add_;
  Statement overlapping_;
  Statement oldest_allowed_;
};

}  // namespace heartwatch
