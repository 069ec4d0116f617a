#pragma once

#include <string_view>
#include <vector>

#include "tests/simulation/world.h"

namespace heartwatch::simulation {

// An hour of faults and then a calm, all decided by `seed`. Throws a Violation. Appends to `trace`
// unless that is null.
void RunSeed(uint64_t seed, Tally& tally, std::string* trace);

// The faults, events and messages that never came up. Seeds that miss one prove too little.
std::vector<std::string> Unexercised(const Tally& tally);

// A year in which agents come and go. Throws a Violation if the heap or the store keeps growing.
void RunYear();

}  // namespace heartwatch::simulation
