#pragma once

#include "evaluator/inquiry/dry_run.h"
#include "evaluator/inquiry/viewer.h"
#include "evaluator/store/past.h"

// Plays the stored history twice, under the running configuration and under a proposed one. Both
// plays lack the same things, so their difference is the proposal's doing.

namespace heartwatch {

// An agent that is watched, as only the core knows it.
struct ReplaySubject {
  ReplaySubject() = default;
  explicit ReplaySubject(const Agent& agent);

  std::string id;
  bool job = false;
  bool has_runs = false;
  std::string pushed_job;
  DeclarationPtr declaration;  // Under the running configuration,
  DeclarationPtr proposed;     // and under the proposal.
};

// With the silences in force, which the history does not have yet.
Changes BackdropOfReplay(const Core& core);

struct Proposal {
  std::shared_ptr<const Config> running;
  std::shared_ptr<const Config> config;
  std::vector<ReplaySubject> subjects;
  Changes backdrop;  // From BackdropOfReplay.
  Span range;        // Wall time.
};

// Of each pair, the first is under the running configuration.
using PageCounts = std::array<int64_t, 2>;

// What differs for one agent.
struct AgentReplay {
  std::string id;
  PageCounts pages{};
  std::map<std::string, PageCounts> receivers{};
  bool other_urgency = false;
  std::vector<Event> lost{};   // The AGENT_DOWN of each incident that would have paged nobody.
  std::vector<Event> added{};  // Of each that only the proposal pages for.
  Duration latest{};           // The most that a first page would have been later,
  Duration soonest{};          // and sooner.
};

struct Replay {
  int64_t runs = 0;
  int64_t outages = 0;  // Of the agents that have no runs.
  PageCounts pages{};
  std::vector<AgentReplay> agents;  // By id.
};

// For both configurations, with every declaration in each.
std::array<Resolver, 2> ResolversOf(const Proposal& proposal);

// `counts` says whose pages count. The others are there as causes.
absl::StatusOr<Replay> PlayHistory(const Proposal& proposal, const StoreReader& store,
                                   absl::FunctionRef<bool(const std::string&)> counts);

}  // namespace heartwatch
