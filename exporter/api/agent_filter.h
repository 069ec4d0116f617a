#pragma once

#include <string>
#include <vector>

#include "exporter/api/call.h"

namespace heartwatch {

// The groups that agents are counted in. Each agent is in one of the first five.
enum class Show : uint8_t { kDown, kLate, kUp, kIdle, kPaused, kUnhandled };
constexpr auto NamesOf(Show) { return Names("down", "late", "up", "idle", "paused", "unhandled"); }

bool IsShown(const AgentSummary& agent, Show show);

// What a reason is called for people.
std::string_view TitleOf(Reason reason);

// The filters of the overview, and of whatever acts on all that it shows.
class AgentFilter {
 public:
  // `others` are the rest of the query's parameters.
  static absl::StatusOr<AgentFilter> Read(const Call& call, std::vector<std::string> others);

  // Narrows it by a search, as `q` does.
  absl::Status Search(std::string_view words);

  // All but `show` and `reason`, which the counts are the choices of.
  [[nodiscard]] bool Counts(const AgentSummary& agent) const;
  [[nodiscard]] bool Chooses(const AgentSummary& agent) const;
  [[nodiscard]] bool Passes(const AgentSummary& agent) const {
    return Chooses(agent) && Counts(agent);
  }

  // Whether it passes along with its cause, and so is shown as a part of that.
  [[nodiscard]] bool Folds(const AgentSummary& agent) const {
    return agent.cause != nullptr && Passes(*agent.cause);
  }

 private:
  // A word of the search. With `=` in it, it may also be a whole name and value, and with a
  // wildcard a glob of ids.
  struct Term {
    std::string word;
    std::string name;
    std::string value;
    bool glob = false;
  };

  [[nodiscard]] bool Has(const AgentSummary& agent, const Term& term) const;

  std::optional<Show> show_;
  std::optional<Reason> reason_;
  std::optional<Kind> kind_;
  std::string tenant_;
  std::string cause_;
  std::vector<Term> terms_;
  Caller caller_;
};

}  // namespace heartwatch
