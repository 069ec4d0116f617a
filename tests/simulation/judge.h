#pragma once

#include "evaluator/base/names.h"
#include "tests/simulation/record.h"
#include "tests/simulation/world.h"

// Compares what the receivers took with what really happened. It knows the configuration and what
// the person on call would put up with, and nothing of how the core decides.

namespace heartwatch::simulation {

// For a slow request, a digest, a delayed heartbeat and a slow disk, all at once.
inline constexpr Duration kSlack = 1min;

enum class Wrong : uint8_t { kMissed, kFalse, kRedundant, kLate };
constexpr auto NamesOf(Wrong) { return Names("missed", "false", "redundant", "late"); }

struct Finding {
  Wrong wrong;
  std::string what;
};
using Findings = std::vector<Finding>;

// One finding for each failure that did not reach someone in time. Counts the pages that were owed.
Findings FindMissedAndLate(const Record& record, World& world);

// One finding for each message or stop command that should not have been.
Findings FindFalseAndRedundant(const Record& record, World& world);

// The promises about delivery, which hold whether or not a page is right. Throws a Violation.
void CheckPromises(const Record& record);

}  // namespace heartwatch::simulation
