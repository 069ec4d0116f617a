#pragma once

#include <absl/container/btree_set.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "evaluator/base/clock.h"
#include "evaluator/base/glob.h"
#include "evaluator/base/timer_queue.h"
#include "evaluator/incidents/hold.h"
#include "evaluator/policy/agent.h"

namespace heartwatch {

struct Silence {
  int64_t id = 0;
  std::string match;
  std::string comment;
  std::string tenant;  // If set, it covers only agents that no other tenant lists.
  Time created_at;
  Time until;
  std::string created_by{};
  std::vector<std::string> agents{};  // In order. If there are any, `match` is only for show.

  Time timer = kNever;  // Not stored.

  [[nodiscard]] bool Fits(const std::string& id) const {
    return agents.empty() ? GlobMatches(match, id) : std::ranges::binary_search(agents, id);
  }
};

struct SilenceRow {
  int64_t id = 0;
  std::optional<Silence> silence;  // None once it is over.
};

// What postpones paging: silences, and the configuration's maintenance windows.
class Silences {
 public:
  static constexpr size_t kMost = 10'000;
  static constexpr size_t kMostListed = 1'000'000;  // In the `agents` of all together.

  Silences(const Clock& clock, const std::vector<SilenceRow>& stored, int64_t last_id);

  // It takes the place, and the id, of its own maker's for the same agents. Others' stay beside it.
  absl::StatusOr<Silence> Add(Silence silence);
  void Remove(int64_t id);

  // Of those that cover the agent now, the one that lasts longest.
  [[nodiscard]] std::optional<Hold> Cover(const Agent& agent, Time now) const;

  [[nodiscard]] Time NextTimer() const { return timers_.Next(); }
  void FireTimer() { Remove(timers_.NextKey()); }

  [[nodiscard]] const std::map<int64_t, Silence>& all() const { return silences_; }
  [[nodiscard]] int64_t last_id() const { return last_id_; }

  [[nodiscard]] bool HasChanges() const { return !changed_.empty(); }
  void MarkAllChanged() {
    for (const auto& [id, silence] : silences_) changed_.insert(id);
  }
  std::vector<SilenceRow> TakeChanges();

 private:
  Silence& Insert(const Silence& silence);

  const Clock& clock_;
  std::map<int64_t, Silence> silences_;
  int64_t last_id_;
  GlobSet globs_;  // Also holds `removed_` silences that are gone.
  size_t removed_ = 0;
  absl::btree_set<std::pair<std::string_view, int64_t>> listed_;  // Each silence's `agents`.
  TimerQueue timers_;
  std::set<int64_t> changed_;
};

}  // namespace heartwatch
