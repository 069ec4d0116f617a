#pragma once

#include "evaluator/policy/agent.h"
#include "evaluator/policy/gaps.h"

// A crashloop is processes that follow one another, not ones that live side by side.
//
//   crashloop   ├──┤ ├──┤ ├──┤      replicas   ├─────────────
//                                                ├───────────

namespace heartwatch {

struct Crashloop {
  Time begins_until = kAtOnce;  // Before this, the starts so far are enough to begin a crashloop.
  // A crashloop that has begun lasts until this. Any restart prolongs it.
  Time lasts_until = kAtOnce;

  // These two describe the chain of processes that looped last.
  int64_t starts = 0;
  std::string instance;
};

// A cheap test of whether TraceCrashloop could find a loop.
bool MayCrashloop(const Agent& agent, const Gaps& gaps, Time now);

Crashloop TraceCrashloop(const Agent& agent, const Gaps& gaps);

}  // namespace heartwatch
