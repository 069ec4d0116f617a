#pragma once

#include <span>
#include <vector>

#include "evaluator/fleet/event.h"

namespace heartwatch {

// One incident, as its agent's events tell it. Its times are wall times.
struct Episode {
  Event opened;
  std::vector<Event> meanwhile{};  // Acknowledgements, worsenings and stop commands.
  std::optional<Event> ended{};    // Of one that flaps, the last recovery, unless it is down again.
  int64_t flaps = 0;               // How often it went down again.
  std::vector<PastHold> held{};

  [[nodiscard]] Time until() const { return ended ? ended->at : kNever; }
  [[nodiscard]] bool Overlaps(const Episode& other) const {
    return opened.at <= other.until() && other.opened.at <= until();
  }
};

inline bool OpensIncident(const Event& event) {
  return event.type == EventType::kDown && event.detail != kWhileFlapping;
}

// Of one agent's events, in order. Those before the first AGENT_DOWN are left out.
std::vector<Episode> EpisodesOf(std::span<const Event> events);

}  // namespace heartwatch
