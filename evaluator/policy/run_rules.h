#pragma once

#include "evaluator/policy/agent.h"
#include "evaluator/policy/gaps.h"

// The rules for a job's runs. A broken rule is described in words, with its numbers. An empty
// string means that none is broken.

namespace heartwatch {

struct RunVerdict {
  bool good = true;
  std::string broken_rule;  // Empty for a run that itself says that it failed.
};

bool HasBadExitCode(const Heartbeat& beat, const Settings& settings);

// `took` is unknown if the start was not heard.
RunVerdict JudgeRun(const Settings& settings, const Heartbeat& finish,
                    std::optional<Duration> took);

// Whether more runs have failed in a row than `max_failed_runs` allows. With a `max_failure_rate`,
// the default of 0 does not apply.
bool FailedTooOften(const Agent& agent);

// These describe the runs that were within the rule's window when the last one was counted.
std::string BrokenFailureRate(const Agent& agent);
std::string BrokenMaxRuns(const Agent& agent);

// When enough runs will have left the window for the rule to pass. kAtOnce if it is not broken.
Time FailureRateMendsAt(const Agent& agent, const Gaps& gaps);
Time MaxRunsMendsAt(const Agent& agent, const Gaps& gaps);

// Count a run toward `max_runs` and `max_failure_rate`, if they are set.
void CountStart(Agent& agent, const Gaps& gaps, Time at);
void CountFinish(Agent& agent, bool good, const Gaps& gaps, Time at);

}  // namespace heartwatch
