#pragma once

#include "evaluator/policy/gaps.h"

// Time in which an agent could not be heard: heartwatch's gaps, and the outages of what the agent's
// reports pass through. Every deadline allows for both by way of these two functions.

namespace heartwatch {

// A report that should come between `from` and `deadline`.
struct Expectation {
  Time from;
  Time deadline;
  Duration allowance = deadline - from;  // The time that the agent gets once it can be heard again.
};

// When the agent has had `length` of time in which it could be heard, counted from `from`.
//
//   from ├── 2m ──▓▓▓▓▓▓▓▓▓▓▓── 3m ──┤ AfterHearing(from, 5m)
//                   unheard
Time AfterHearing(Time from, Duration length, const Gaps& gaps, const Spans& outages = {});

// When the report's absence may be held against the agent. The first outage after `from`, and the
// first gap, each start the allowance afresh, the gap for `startup_grace` at most. Later ones only
// stop its clock, so no number of them can hide a death.
//
//   from      deadline
//    ├──────▓▓▓▓▓▓▓▓▓▓▓▓────────▓▓▓▓──────┤ Deadline
//              unheard  └ allowance ──────┘
Time Deadline(const Expectation& expected, const Gaps& gaps, const Spans& outages = {});

}  // namespace heartwatch
