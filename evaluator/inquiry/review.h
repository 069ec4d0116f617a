#pragma once

#include "evaluator/inquiry/replay.h"

// What a proposal would change: in the agents' settings, and in the pages of the past.

namespace heartwatch {

// Agents whose settings change in the same way.
struct SettingsChange {
  enum class Kind : uint8_t { kAdded, kRemoved, kRerouted, kChanged };
  Kind kind = Kind::kChanged;
  std::string what;                   // In words, for kRerouted and kChanged.
  std::vector<std::string> agents{};  // The first few agents...
  int64_t count = 0;                  // ...and how many there are in all.
};
constexpr auto NamesOf(SettingsChange::Kind) {
  return Names("added", "removed", "rerouted", "changed");
}

// In its sentences, backticks mark names.
struct Review {
  std::vector<SettingsChange> changes;
  Replay replay;
  std::string summary;
  std::vector<std::string> details;  // A sentence for each of the agents that differ most.
  std::vector<std::string> caveats;  // What the history cannot show.
};

// If `only` is set, the review is about that agent alone, and the others are there as its causes.
absl::StatusOr<Review> ReviewProposal(const Proposal& proposal, const std::string& only,
                                      const Viewer& viewer, const StoreReader& store);

// Such as "Rerouted: `a` and `b`, to ...".
std::string ChangeInWords(const SettingsChange& change);

}  // namespace heartwatch
