#pragma once

#include "evaluator/inquiry/dry_run.h"
#include "evaluator/inquiry/viewer.h"
#include "evaluator/store/past.h"

// Plays the stored history twice, under the running configuration and under a proposed one. Both
// plays lack the same information, so any difference comes from the proposal.

namespace heartwatch {

// What a replay needs to know of a watched agent, beyond its stored history.
struct ReplaySubject {
  ReplaySubject() = default;
  explicit ReplaySubject(const Agent& agent);

  std::string id;
  bool job = false;
  bool has_runs = false;
  std::string pushed_job;
  DeclarationPtr declaration;  // Under the running configuration.
  DeclarationPtr proposed;     // Under the proposal.
};

// BackdropOf, plus the silences in force, which the history does not have yet.
Changes BackdropOfReplay(const Core& core);

struct Proposal {
  std::shared_ptr<const Config> running;
  std::shared_ptr<const Config> config;
  std::vector<ReplaySubject> subjects;
  Changes backdrop;  // From BackdropOfReplay.
  Span range;        // Wall time.
};

// The first is under the running configuration, and the second under the proposal.
using PageCounts = std::array<int64_t, 2>;

// What differs for one agent.
struct AgentReplay {
  std::string id;
  PageCounts pages{};
  std::map<std::string, PageCounts> receivers{};
  bool other_urgency = false;
  std::vector<Event> lost{};   // The AGENT_DOWN of each incident that would have paged nobody.
  std::vector<Event> added{};  // The same for each that only the proposal pages for.
  Duration latest{};           // The most that a first page would have been delayed.
  Duration soonest{};          // The most that one would have been brought forward.
};

struct Replay {
  int64_t runs = 0;
  int64_t outages = 0;  // Counted for the agents that have no runs.
  PageCounts pages{};
  std::vector<AgentReplay> agents;  // By id.
};

// A resolver for each of the two configurations, with every declaration in it.
std::array<Resolver, 2> ResolversOf(const Proposal& proposal);

// `counts` says which agents' pages are counted. The other agents are there as causes.
absl::StatusOr<Replay> PlayHistory(const Proposal& proposal, const StoreReader& store,
                                   absl::FunctionRef<bool(const std::string&)> counts);

}  // namespace heartwatch
