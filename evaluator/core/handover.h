#pragma once

#include <vector>

#include "evaluator/incidents/incident.h"

namespace heartwatch {

struct HandedAgent {
  Packed<Agent> agent;
  Packed<Incident> incident;  // If it is open, and has paged somebody since the store.
  bool recovered = false;     // Its incident has ended since then.
};

// Some of what a core has heard and told that no store has, for the core that follows it.
//
//   stored_at            hands over
//       ├── page ── recovery ──┤         a stand-in, or a leader without its database
//       └ loads the store ─────┴──────▶  the leader
struct Handover {
  Time stored_at;
  std::vector<HandedAgent> agents{};
  std::vector<PackedNotification> unsent{};  // About incidents that have ended, in order.
};

}  // namespace heartwatch
