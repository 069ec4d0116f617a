#pragma once

#include <optional>

#include "evaluator/policy/agent.h"
#include "evaluator/policy/heartbeat.h"

// What a report means for the agent's runs, whichever route it came by and whatever it calls
// itself.

namespace heartwatch {

// Searches the output in advance for DecideByWords, so that a caller can do it outside its lock.
void SearchForWords(Heartbeat& beat, const Settings& settings);

// The report as the words in its output recast it, or nothing if it stands as it was sent. As in
// Healthchecks, the precedence is: failure word, success word, start word, the report's own type.
std::optional<Heartbeat> DecideByWords(const Heartbeat& beat, const Settings& settings);

// Whether the report ends a run. A finish does. So does a heartbeat with an exit code or a result,
// and a `stopped` that says it failed or that crashed with work in hand.
bool EndsRun(const Heartbeat& beat, const Agent& agent);

// Whether the report shows that an agent not yet known as a job is one.
bool ShowsJob(const Heartbeat& beat, const Agent& agent);

// False for the exit codes of an orderly stop: 0, and a shell's codes for SIGINT and SIGTERM.
bool IsCrash(const Heartbeat& stop);

}  // namespace heartwatch
