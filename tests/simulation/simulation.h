#pragma once

#include "tests/simulation/judge.h"
#include "tests/simulation/stage.h"

namespace heartwatch::simulation {

// A few hours in which everything goes wrong at once, a week as a busy fleet has it, and a quarter
// in which even its monthly jobs run and break.
inline constexpr Pace kStorm{.lasts = 4h, .longest_rest = 3h, .longest_lull = 40min};
inline constexpr Pace kWeek{.lasts = 7 * 24h, .longest_rest = 96h, .longest_lull = 24h};
inline constexpr Pace kQuarter{
    .lasts = 91 * 24h, .longest_rest = 20 * 24h, .longest_lull = 48h, .has_undeclared_jobs = true};

struct Verdict {
  int64_t failures = 0;
  int64_t pages = 0;
  Findings findings;
};

// Plays and judges one run, all decided by `seed`. Throws a Violation. Appends to `trace` unless
// that is null.
Verdict RunSeed(uint64_t seed, const Pace& pace, Tally& tally, std::string* trace);

// The stories, faults, events and messages that never came up. Seeds that miss one prove too
// little.
std::vector<std::string> Unexercised(const Tally& tally);

// A year in which agents come and go. Throws a Violation if the heap or the store keeps growing.
void RunYear();

}  // namespace heartwatch::simulation
