#pragma once

#include "evaluator/policy/agent.h"
#include "evaluator/policy/gaps.h"

// Keeps the list of an agent's processes: which have started, and which are over.

namespace heartwatch {

// Returns whether anything changed that a crash must not lose. Call it before the agent's own
// `stopped` is updated.
bool NoteProcess(Agent& agent, const Heartbeat& beat, const Gaps& gaps, Time at);

// Whether the report is the crash of a process whose whole life fell into a gap or an outage. Call
// it before NoteProcess.
bool RevealsLostStart(const Agent& agent, const Heartbeat& beat, const Gaps& gaps, Time at);

// Whether some process has not been heard since a newer one started, and is not yet missing.
bool HasProcessInDoubt(const Agent& agent);

// Declares missing each process that has not been heard since a newer one started, once it has
// missed three heartbeats. If the whole agent is late by then, that waits for its next report or
// its deadline.
//
//   old process  ──♥───♥───┬╌╌╌╌╌╌╌╌╌┤ missing, so the new one was a restart
//   new process            └─♥───♥───♥──
TimedUpdate MissProcesses(Agent& agent, const Gaps& gaps, Time now);

// Restarts within the crashloop window since the latest deploy, of the agent or of one instance.
int64_t RestartsInWindow(const Agent& agent, Time now,
                         std::optional<std::string_view> instance = {});

}  // namespace heartwatch
