#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <memory>
#include <string_view>

#include "evaluator/policy/agent.h"

namespace heartwatch {

// An agent's place in the fleet, and its row in the store.
using Slot = uint32_t;

// The records of archived agents that have something to come back to. Each keeps its slot.
class ArchivedAgents {
 public:
  static constexpr size_t kMost = 100'000;

  void Add(Slot slot, std::unique_ptr<Agent> agent);
  std::unique_ptr<Agent> Take(Slot slot);

  [[nodiscard]] std::optional<Slot> SlotOf(std::string_view id) const;
  [[nodiscard]] const Agent* In(Slot slot) const;

  // The one to forget next: the oldest, if it is from before `cutoff` or there are too many.
  [[nodiscard]] std::optional<Slot> Expired(Time cutoff) const;

 private:
  absl::btree_map<Slot, std::unique_ptr<Agent>> by_slot_;
  absl::btree_map<std::string_view, Slot> by_id_;
  absl::btree_set<std::pair<Time, Slot>> by_age_;
};

}  // namespace heartwatch
