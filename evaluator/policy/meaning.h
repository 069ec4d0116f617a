#pragma once

#include <optional>

#include "evaluator/policy/agent.h"
#include "evaluator/policy/heartbeat.h"

// What a report means for the agent's runs, whichever route it came by and whatever it calls
// itself.

namespace heartwatch {

// Does the searching for DecideByWords ahead of it, which a driver can do outside its lock.
void SearchForWords(Heartbeat& beat, const Settings& settings);

// What a run's report means by the words in it, or nothing if it stands as it was sent. As in
// Healthchecks, a failure word beats a success word, that a start word, and each the signal.
std::optional<Heartbeat> DecideByWords(const Heartbeat& beat, const Settings& settings);

// Whether it ends a run. Besides a finish, so does a heartbeat with an exit code or a result, and a
// `stopped` that says it has failed or that crashes with work in hand.
bool EndsRun(const Heartbeat& beat, const Agent& agent);

// Whether it shows an agent that is not yet known as a job to be one.
bool ShowsJob(const Heartbeat& beat, const Agent& agent);

// A process that is told to go exits with 0, or as a shell reports SIGINT or SIGTERM.
bool IsCrash(const Heartbeat& stop);

}  // namespace heartwatch
