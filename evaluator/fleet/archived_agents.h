#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <map>
#include <memory>
#include <string_view>

#include "evaluator/policy/agent.h"

namespace heartwatch {

// An agent's place in the fleet, and its row in the store.
using Slot = uint32_t;

// The records of archived agents that have something to come back to. Each keeps its slot.
class ArchivedAgents {
 public:
  // Of the agents that are no tenant's, and of each tenant's.
  static constexpr size_t kMost = 100'000;
  static constexpr size_t kMostOfTenant = 20'000;
  static constexpr size_t kMostBytes = 64 << 20;  // Of each share's footprints.

  // See Config::ShareOf.
  void Add(Slot slot, std::unique_ptr<Agent> agent, const std::string& share);
  std::unique_ptr<Agent> Take(Slot slot);

  [[nodiscard]] std::optional<Slot> SlotOf(std::string_view id) const;
  [[nodiscard]] const Agent* In(Slot slot) const;

  // The one to forget next: the oldest if it is from before `cutoff`, or else the oldest of the
  // share that was last added to, if that holds too much.
  [[nodiscard]] std::optional<Slot> Expired(Time cutoff) const;

 private:
  using ByAge = absl::btree_set<std::pair<Time, Slot>>;
  struct Share {
    ByAge by_age;
    size_t bytes = 0;
  };
  using Shares = std::map<std::string, Share>;
  struct Record {
    std::unique_ptr<Agent> agent;
    Share* share;
  };

  absl::btree_map<Slot, Record> by_slot_;
  absl::btree_map<std::string_view, Slot> by_id_;
  ByAge by_age_;
  Shares shares_;
  const Shares::value_type* last_added_to_ = nullptr;
};

}  // namespace heartwatch
