#include "evaluator/fleet/episodes.h"

namespace heartwatch {

std::vector<Episode> EpisodesOf(std::span<const Event> events) {
  std::vector<Episode> episodes;
  for (const Event& event : events) {
    const bool down = event.type == EventType::kDown;
    if (OpensIncident(event) || (down && episodes.empty())) {
      episodes.push_back({event});
    } else if (down) {
      ++episodes.back().flaps;
      episodes.back().ended.reset();
    } else if (episodes.empty() || episodes.back().ended) {
      continue;
    } else if (event.EndsIncident()) {
      episodes.back().ended = event;
      std::ranges::copy(event.held, std::back_inserter(episodes.back().held));
    } else {
      episodes.back().meanwhile.push_back(event);
    }
  }
  return episodes;
}

}  // namespace heartwatch
