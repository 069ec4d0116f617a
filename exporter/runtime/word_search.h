#pragma once

#include "exporter/runtime/engine.h"

namespace heartwatch {

// Searches a run's output for its agent's words, and for those that the report declares, without
// holding the core's lock. A long output and many words would stall everybody.
void SearchOutsideLock(Heartbeat& beat, Engine& engine);

}  // namespace heartwatch
