#pragma once

#include "evaluator/base/time.h"

namespace heartwatch {

// The longest of a job's recent good runs. Recent means this term and the one before, each long
// enough to include a full backup that runs only once a month.
//
//   ── forgotten ──┼── longest_before ──┼── longest ──┤ now
//                  └ 32 days and 3 runs ┘
struct RunLengths {
  void AddGoodRun(Duration length, Time at);

  // How long a run may take, for a job that has no `max_runtime`.
  [[nodiscard]] Duration Limit(Duration grace) const;

  [[nodiscard]] Duration Longest() const { return std::max(longest, longest_before); }
  bool operator==(const RunLengths&) const = default;

  Time term_began{};
  int64_t runs = 0;  // In this term.
  Duration longest{};
  Duration longest_before{};
};

}  // namespace heartwatch
