#pragma once

#include <absl/functional/function_ref.h>

#include "evaluator/policy/ended_run.h"
#include "evaluator/store/database.h"

namespace heartwatch {

// A lost run counts as failed. A missed one is not among `runs`.
struct RunCounts {
  int64_t runs = 0;
  int64_t failed = 0;
  int64_t missed = 0;
};

// Counts runs exactly over any range, long after their own rows have gone.
//
// A row sums up to 200 runs of one agent within a day, and has a mark of a few bytes for each: its
// time and outcome. Only the marks of a row that crosses an end of the range are ever read.
class Tallies {
 public:
  explicit Tallies(Database& database);

  void Add(std::string_view agent, Time at, RunOutcome outcome);

  // From `from` up to, but not including, `to`.
  RunCounts Count(std::string_view agent, Time from, Time to);

  // A lost run is given as failed. They come in no order.
  void ForEach(std::string_view agent, Time from, absl::FunctionRef<void(Time, RunOutcome)> visit);

  // An agent that has as many rows as it may has lost those before. For any other it is kAtOnce.
  Time WholeFrom(std::string_view agent);

 private:
  Statement add_;
  Statement overlapping_;
  Statement oldest_allowed_;
  Statement marks_;
};

}  // namespace heartwatch
